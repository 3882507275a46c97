//! Proves and disproves forced mates, by trying everything.
//!
//! The attacker needs one move that works (`mates`, `attack`), and the defender is lost only if
//! every move fails (`is_lost`). Throughout, `moves` counts the attacker's moves, and `quiet` is how
//! many of them need not give check.

use cozy_chess::{
    BitBoard, Board, Move, Piece, PieceMoves, Rank, Square, get_between_rays, get_bishop_moves,
    get_bishop_rays, get_knight_moves, get_pawn_attacks, get_rook_moves, get_rook_rays,
};
use smallvec::SmallVec;

/// The longest mate that is sought.
pub const MAX_PROOF: u32 = 30;

/// The bytes of the table for short mates: of each thread that composes, and of a quiz.
pub(super) const SMALL_TABLE: usize = 64 << 10;

/// As a number of quiet moves: as many as the attacker likes.
pub(super) const ANY: u32 = MAX_PROOF;

const NODES_BETWEEN_CHECKS: u64 = 1 << 14;

/// A search for mates, and what it remembers from one position to the next.
pub(super) struct Prover<'a> {
    /// The transposition table of [`Prover::mates`]. An entry is a hash of the arguments, with the
    /// result in its lowest bit.
    answers: Box<[u64]>,
    /// The last two defences that held, by the moves that were left.
    killers: [[Option<Move>; 2]; MAX_PROOF as usize],
    pub(super) nodes: u64,
    must_stop: &'a (dyn Fn() -> bool + Sync),
    /// Whether `must_stop` has said so. Every result after that is meaningless.
    pub(super) has_stopped: bool,
}

impl<'a> Prover<'a> {
    pub(super) fn new(bytes: usize, must_stop: &'a (dyn Fn() -> bool + Sync)) -> Prover<'a> {
        let answers = bytemuck::zeroed_slice_box(bytes / size_of::<u64>());
        Prover { answers, killers: Default::default(), nodes: 0, must_stop, has_stopped: false }
    }

    /// The fewest moves, up to `most`, in which the side to move mates.
    pub(super) fn shortest(&mut self, board: &Board, most: u32, quiet: u32) -> Option<u32> {
        (1..=most).find(|&moves| self.mates(board, moves, quiet))
    }

    /// The first moves of the mates within `moves`. Each is sought when it is asked for.
    pub(super) fn keys<'b>(
        &'b mut self,
        board: &'b Board,
        moves: u32,
        quiet: u32,
    ) -> impl Iterator<Item = Move> + use<'a, 'b> {
        legal(board).into_iter().filter(move |&mv| self.attack(board, mv, moves, quiet))
    }

    /// A mate in exactly `moves`, none being shorter, against the longest defence.
    pub(super) fn line(&mut self, board: &Board, moves: u32) -> Vec<Move> {
        // Checks are the quickest to try.
        let key = [0, ANY].into_iter().find_map(|quiet| self.keys(board, moves, quiet).next());
        key.map_or(Vec::new(), |key| {
            [vec![key], self.defence(&after(board, key), moves - 1)].concat()
        })
    }

    /// The rest of a [`Prover::line`] with the defender to move, who is mated within `moves`.
    pub(super) fn defence(&mut self, board: &Board, moves: u32) -> Vec<Move> {
        let lasting = |mv| {
            (self.shortest(&after(board, mv), moves.saturating_sub(1), ANY).unwrap_or(moves), mv)
        };
        let longest = legal(board).into_iter().map(lasting).max_by_key(|&(moves, _)| moves);
        longest.filter(|_| !self.has_stopped).map_or(Vec::new(), |(moves, reply)| {
            [vec![reply], self.line(&after(board, reply), moves)].concat()
        })
    }

    /// Whether the side to move mates within `moves`.
    pub(super) fn mates(&mut self, board: &Board, moves: u32, quiet: u32) -> bool {
        // The last move gives check.
        let quiet = quiet.min(moves - 1);
        let question =
            (board.hash() ^ u64::from(moves << 8 | quiet).wrapping_mul(0x9e37_79b9_7f4a_7c15)) & !1;
        let slot = ((u128::from(question) * self.answers.len() as u128) >> 64) as usize;
        if moves > 1 && self.answers[slot] & !1 == question {
            return self.answers[slot] & 1 == 1;
        }
        let checks = Checks::new(board);
        let mut others = SmallVec::<[PieceMoves; 18]>::new();
        let mut is_mate = board.generate_moves(|all| {
            let checking = checks.targets(&all);
            if quiet > 0 {
                others.push(PieceMoves { to: all.to - checking, ..all });
            }
            PieceMoves { to: all.to & checking, ..all }
                .into_iter()
                .any(|mv| self.attack(board, mv, moves, quiet))
        });
        is_mate =
            is_mate || others.into_iter().flatten().any(|mv| self.attack(board, mv, moves, quiet));
        if moves > 1 {
            self.answers[slot] = question | u64::from(is_mate);
        }
        is_mate
    }

    /// Whether `mv` begins a mate within `moves`.
    #[inline]
    pub(super) fn attack(&mut self, board: &Board, mv: Move, moves: u32, quiet: u32) -> bool {
        self.nodes += 1;
        self.has_stopped = self.has_stopped
            || self.nodes.is_multiple_of(NODES_BETWEEN_CHECKS) && (self.must_stop)();
        let board = after(board, mv);
        let is_check = !board.checkers().is_empty();
        match quiet.checked_sub(u32::from(!is_check)) {
            // Saying yes ends the search soonest.
            _ if self.has_stopped => true,
            _ if moves == 1 => is_check && !board.generate_moves(|_| true),
            Some(quiet) => self.is_lost(&board, moves - 1, quiet),
            None => false,
        }
    }

    /// Whether the defender, who is to move, is mated within `moves` after every defence.
    fn is_lost(&mut self, board: &Board, moves: u32, quiet: u32) -> bool {
        let killers =
            self.killers[moves as usize].map(|killer| killer.filter(|&mv| board.is_legal(mv)));
        if killers.into_iter().flatten().any(|mv| !self.mates(&after(board, mv), moves, quiet)) {
            return false;
        }
        let mut sets = SmallVec::<[PieceMoves; 18]>::new();
        board.generate_moves(|all| {
            sets.push(all);
            false
        });
        let enemies = board.colors(!board.side_to_move());
        let only = |squares: BitBoard| {
            sets.iter().rev().flat_map(move |&all| PieceMoves { to: all.to & squares, ..all })
        };
        let mut defences =
            only(enemies).chain(only(!enemies)).filter(|&mv| !killers.contains(&Some(mv)));
        match defences.find(|&mv| !self.mates(&after(board, mv), moves, quiet)) {
            Some(held) => {
                self.killers[moves as usize] = [Some(held), self.killers[moves as usize][0]];
                false
            }
            // With no move and no check, it is stalemate.
            None => !sets.is_empty() || !board.checkers().is_empty(),
        }
    }
}

/// Tells which moves might give check.
struct Checks {
    /// For each of [`Piece::ALL`], the squares on which it might give check.
    squares: [BitBoard; 6],
    /// The pieces that give a discovered check by moving off their line.
    screens: BitBoard,
}

impl Checks {
    #[inline]
    fn new(board: &Board) -> Checks {
        let us = board.side_to_move();
        let all = board.occupied();
        let king = board.king(!us);
        let queens = board.pieces(Piece::Queen);
        let diagonal = get_bishop_moves(king, all);
        let straight = get_rook_moves(king, all);
        let aiming = get_bishop_rays(king) & (board.pieces(Piece::Bishop) | queens)
            | get_rook_rays(king) & (board.pieces(Piece::Rook) | queens);
        let between = (aiming & board.colors(us))
            .into_iter()
            .map(|slider| get_between_rays(slider, king) & all);
        let screens =
            between.filter(|pieces| pieces.len() == 1).fold(BitBoard::EMPTY, |all, one| all | one);
        // Promotion, en passant and castling are rare enough to be tried every time.
        let passed = board.en_passant().map_or(BitBoard::EMPTY, |file| {
            Square::new(file, Rank::Sixth.relative_to(us)).bitboard()
        });
        let pawn = get_pawn_attacks(king, !us) | Rank::Eighth.relative_to(us).bitboard() | passed;
        Checks {
            squares: [
                pawn,
                get_knight_moves(king),
                diagonal,
                straight,
                diagonal | straight,
                board.colors(us),
            ],
            screens,
        }
    }

    #[inline]
    fn targets(&self, moves: &PieceMoves) -> BitBoard {
        if self.screens.has(moves.from) {
            BitBoard::FULL
        } else {
            self.squares[moves.piece as usize]
        }
    }
}

#[inline]
pub(super) fn after(board: &Board, mv: Move) -> Board {
    let mut board = board.clone();
    board.play_unchecked(mv);
    board
}

pub(super) fn legal(board: &Board) -> Vec<Move> {
    let mut moves = Vec::with_capacity(64);
    board.generate_moves(|all| {
        moves.extend(all);
        false
    });
    moves
}
