//! How each built-in game is played, for someone who is about to. `docs/games.md` has the whole rules.

pub(super) const RUSSIAN: &str = "Men step diagonally forward and capture in any direction, and kings move any distance. You must capture, but may choose how. A man that is crowned in a capture goes on as a king. A side with no move loses.";
pub(super) const ENGLISH: &str = "Men step and capture diagonally forward, and kings do so in any direction, one square at a time. You must capture, but may choose how. A side with no move loses.";
pub(super) const INTERNATIONAL: &str = "Men step diagonally forward and capture in any direction, and kings move any distance. You must capture as many pieces as you can. A side with no move loses.";
pub(super) const BRAZILIAN: &str = INTERNATIONAL;
pub(super) const POOL: &str = "Men step diagonally forward and capture in any direction, and kings move any distance. You must capture, but may choose how. A man is crowned only where its move ends. A side with no move loses.";
pub(super) const CHESS: &str = "Checkmate the king. Stalemate, a third repetition, and fifty moves with no capture or pawn move are draws. To castle, move the king two squares.";
pub(super) const OTHELLO: &str = "Place a disc so that it closes a line of the other side's, which turn over. With no such move you pass. When neither side can move, more discs win.";
pub(super) const TICTACTOE: &str =
    "Mark an empty square. Three in a line win, across, down or diagonally.";
pub(super) const CONNECT4: &str =
    "Drop a disc into a column. Four in a line win, across, up or diagonally.";
pub(super) const GO: &str = "Place a stone, or pass. A group with no empty point beside it is captured. After two passes, the side with more stones and surrounded points wins, komi counted.";
pub(super) const TAKEAWAY: &str =
    "Take one, two or three from the heap. Whoever takes the last one loses.";
pub(super) const LEGIONS: &str = "Put a card on an empty cell. It takes each neighbour whose facing number is lower, and 1 beats 10. Two ties at once take too, and those cards attack in turn. A card loses 1 all round for each bomb that it meets. In the end each card is a point, and Blue has one extra point.";
