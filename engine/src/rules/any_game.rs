//! [`AnyGame`]: the way back from [`Rules`] to [`Game`].
//!
//! It implements every method of `Game`, the provided ones too, because a default left in place
//! would silently hide what the real game says. A test holds it to that.

use std::sync::Arc;

use super::{
    Capabilities, Columns, Diagram, Error, Game, Internal, MAX_KEY_WORDS, Outcome, Recurrence,
    Result, Route, Rules, Side, Steps, Tension, plain,
};

type Position = [u64; MAX_KEY_WORDS];

/// [`Rules`] as a [`Game`] again, for a typed algorithm on a game that is chosen at run time. A
/// position is its key, padded with zeros.
#[derive(Clone)]
pub struct AnyGame(pub Arc<dyn Rules>);

/// A move of an [`AnyGame`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AnyMove {
    /// Its place among those that [`Rules::each_move`] visits.
    pub place: usize,
    /// The position after it.
    pub after: Position,
    /// What it does on the board.
    pub route: Route,
    urgency: u16,
}

impl AnyGame {
    fn key<'a>(&self, position: &'a Position) -> &'a [u64] {
        &position[..self.0.key_words()]
    }
}

impl Game for AnyGame {
    type Position = Position;
    type Move = AnyMove;

    fn name(&self) -> String {
        self.0.name()
    }

    fn version(&self) -> String {
        self.0.version()
    }

    fn capabilities(&self) -> Capabilities {
        self.0.capabilities()
    }

    fn is_built_in(&self, _: Internal) -> bool {
        self.0.is_built_in()
    }

    fn expand_key(&self, key: &[u64], children: &mut Vec<u64>, _: Internal) -> bool {
        let mut expanded = super::Children::default();
        // After a failure the moves are played one by one, which reports it.
        self.0.expand(key, &mut expanded).map(|()| children.extend(expanded.keys)).is_ok()
    }

    fn wins_at_once(&self, key: &[u64], _: Internal) -> bool {
        let mut wins = [false];
        self.0.wins_at_once(key, &mut wins);
        wins[0]
    }

    fn is_parallel(&self) -> bool {
        self.0.default_threads() > 1
    }

    fn start(&self) -> Position {
        self.decode(&self.0.start())
    }

    fn to_move(&self, position: &Position) -> Side {
        self.0.to_move(self.key(position))
    }

    fn side_name(&self, side: Side) -> &'static str {
        self.0.side_name(side)
    }

    fn moves(&self, position: &Position, mut visit: impl FnMut(AnyMove)) -> Result<()> {
        let mut place = 0;
        self.0.each_move(self.key(position), &mut |mv| {
            visit(AnyMove {
                place,
                after: self.decode(mv.key()),
                route: mv.route(),
                urgency: mv.urgency(),
            });
            place += 1;
        })
    }

    fn play(&self, _: &Position, mv: &AnyMove) -> Position {
        mv.after
    }

    fn count_moves(&self, position: &Position) -> Result<u64> {
        self.0.count_lines(self.key(position), 1)
    }

    fn outcome(&self, position: &Position) -> Result<Option<Outcome>> {
        self.0.outcome(self.key(position))
    }

    fn evaluate(&self, position: &Position) -> Result<i32> {
        self.0.evaluate(self.key(position))
    }

    fn tension(&self, position: &Position) -> Tension {
        self.0.tension(self.key(position))
    }

    fn urgency(&self, _: &Position, mv: &AnyMove) -> u16 {
        mv.urgency
    }

    fn playout_plies(&self) -> u32 {
        self.0.playout_plies()
    }

    fn draw(&self, positions: &[Position]) -> Option<String> {
        self.0.draw(&Vec::from_iter(positions.iter().map(|position| self.key(position).to_vec())))
    }

    /// Yes is always a correct answer, and asking the game would cost a call for every move.
    fn may_coincide(&self, _: &AnyMove) -> bool {
        true
    }

    fn recurrence(&self) -> Recurrence {
        self.0.recurrence()
    }

    fn count_routes(&self, position: &Position, mv: &AnyMove, _: Internal) -> u32 {
        let count = |steps| {
            let mut children = super::Children::default();
            self.0.expand_steps(self.key(position), steps, &mut children).ok()?;
            let keys = children.keys.chunks_exact(self.0.key_words());
            Some(keys.filter(|&key| key == self.key(&mv.after)).count() as u32)
        };
        // Moves that reach one position are mirror images, with as many routes each.
        let counts = count(Steps::CaptureRoutes).zip(count(Steps::Moves));
        counts.and_then(|(routes, moves)| routes.checked_div(moves)).unwrap_or(1)
    }

    fn images(&self, position: &Position, mut visit: impl FnMut(Position)) -> Result<()> {
        self.0.each_image(self.key(position), &mut |image| visit(self.decode(image)))
    }

    fn fold_key(&self, key: &mut [u64], _: Internal) -> Option<bool> {
        let turn = self.0.to_move(key);
        self.0.with_folding(true).fold(key).ok().map(|()| self.0.to_move(key) != turn)
    }

    fn key_words(&self) -> usize {
        self.0.key_words()
    }

    fn encode(&self, position: &Position, key: &mut [u64]) {
        key.copy_from_slice(self.key(position));
    }

    fn decode(&self, key: &[u64]) -> Position {
        std::array::from_fn(|word| key.get(word).copied().unwrap_or(0))
    }

    fn parse_position(&self, text: &str) -> Result<Position> {
        Ok(self.decode(&self.0.parse_position(text)?))
    }

    fn write_position(&self, position: &Position, text: &mut String) {
        self.0.write_position(self.key(position), text);
    }

    fn position_text(&self, position: &Position) -> String {
        self.0.position_text(self.key(position))
    }

    fn parse_move(&self, position: &Position, text: &str) -> Result<AnyMove> {
        let place = self.0.play(self.key(position), text)?.place;
        let mut found = None;
        self.moves(position, |mv| {
            if mv.place == place {
                found = Some(mv);
            }
        })?;
        found.ok_or_else(|| Error::unlisted_move(text))
    }

    /// This lists the moves again to find `mv`. If the rules fail this time, it writes nothing.
    fn write_move(&self, position: &Position, mv: &AnyMove, text: &mut String) {
        let mut places = 0..;
        let _ = self.0.each_move(self.key(position), &mut |other| {
            if places.next() == Some(mv.place) && other.key() == self.key(&mv.after) {
                other.write_text(text);
            }
        });
    }

    fn move_text(&self, position: &Position, mv: &AnyMove) -> String {
        let mut text = String::new();
        self.write_move(position, mv, &mut text);
        text
    }

    fn san(&self, position: &Position, mv: &AnyMove) -> Option<String> {
        self.0.san(self.key(position), &self.move_text(position, mv)).ok()?
    }

    fn route(&self, _: &Position, mv: &AnyMove) -> Route {
        mv.route.clone()
    }

    fn paths(&self, position: &Position, mv: &AnyMove, _: Internal) -> Vec<Vec<u8>> {
        let mut paths = vec![mv.route.path().into()];
        // The rules gave this move, so they do not fail now. If they do, its own path stands.
        let _ = self.0.each_move(self.key(position), &mut |legal| {
            if legal.key() == self.key(&mv.after) && legal.route().path() == mv.route.path() {
                paths = legal.paths();
            }
        });
        paths
    }

    fn to_squares(&self, position: &Position) -> Result<plain::Position> {
        self.0.to_squares(self.key(position))
    }

    fn set_up(&self, squares: &plain::Position) -> Result<Position> {
        Ok(self.decode(&self.0.set_up(squares)?))
    }

    fn audit(&self, position: &Position) -> Result<()> {
        self.0.audit(self.key(position))
    }

    fn columns(&self) -> Columns {
        self.0.columns()
    }

    fn measure(&self, position: &Position, values: &mut Vec<u64>) {
        self.0.measure(self.key(position), values);
    }

    fn diagram(&self, position: &Position) -> Diagram {
        self.0.diagram(self.key(position))
    }

    fn into_rules(self) -> Arc<dyn Rules> {
        self.0
    }
}
