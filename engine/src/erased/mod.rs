//! The one implementation of [`Rules`]: a [`Game`] whose types are erased.
//!
//! Each method decodes a key, calls the game and encodes the result. The algorithms that `Rules`
//! offers are compiled here for each game, so their inner loops make no dynamic call. That puts
//! this module above the algorithms, and [`Game::into_rules`], which calls it, is the one place
//! where the ground floor reaches up.

use std::sync::Arc;

use plytree_cpu::with_bit_instructions;

use crate::rules::{
    Capabilities, Children, Columns, Diagram, Error, Game, Internal, KEY_WIDTHS, Key, LegalMove,
    MAX_KEY_WORDS, Outcome, Recurrence, Result, Route, Rules, Sealed, Side, Steps, Successor,
    Tension, plain,
};
use crate::search::{self, Answer, Search};
use crate::system::Workers;
use crate::traversal::perft;
use crate::traversal::walk::{self, Tally, Walk};

pub(crate) fn erase<G: Game + 'static>(game: G) -> Arc<dyn Rules> {
    assert!(game.key_words() <= MAX_KEY_WORDS, "a key has at most {MAX_KEY_WORDS} words");
    Arc::new(Erased(game))
}

struct Erased<G>(G);

impl<G> Sealed for Erased<G> {}

impl<G: Game> Erased<G> {
    #[inline(always)]
    fn position(&self, key: &[u64]) -> G::Position {
        self.0.decode(&key[..self.0.key_words()])
    }

    /// Appends the key of `position`, padded with zeros to the width of [`Rules::key_words`].
    #[inline(always)]
    fn push_key(&self, position: &G::Position, keys: &mut Vec<u64>) {
        let mut key = [0; MAX_KEY_WORDS];
        self.0.encode(position, &mut key[..self.0.key_words()]);
        keys.extend_from_slice(&key[..self.key_words()]);
    }

    fn key(&self, position: &G::Position) -> Key {
        let mut key = Key::new();
        self.push_key(position, &mut key);
        key
    }

    /// Replaces `children` with those of `parents`. `copies` says how many times to list the child of a
    /// move, given the keys of its parent's children so far, of which it is the last.
    #[inline(always)]
    fn expand_with(
        &self,
        parents: &[u64],
        children: &mut Children,
        copies: impl Fn(&G::Position, &G::Move, &[u64]) -> u32,
    ) -> Result<()> {
        let Children { keys, parents: parent_places } = children;
        keys.clear();
        parent_places.clear();
        with_bit_instructions(
            #[inline(always)]
            || {
                for (place, parent) in (0..).zip(parents.chunks_exact(self.key_words())) {
                    if self.0.expand_key(parent, keys, Internal) {
                        parent_places.resize(keys.len() / self.key_words(), place);
                        continue;
                    }
                    let position = self.position(parent);
                    let first_child = keys.len();
                    self.0.moves(
                        &position,
                        #[inline(always)]
                        |mv| {
                            let start = keys.len();
                            self.push_key(&self.0.play(&position, &mv), keys);
                            match copies(&position, &mv, &keys[first_child..]) {
                                0 => keys.truncate(start),
                                1 => parent_places.push(place),
                                copies => {
                                    (1..copies).for_each(|_| {
                                        keys.extend_from_within(start..start + self.key_words())
                                    });
                                    parent_places.resize(keys.len() / self.key_words(), place);
                                }
                            }
                        },
                    )?;
                }
                Ok(())
            },
        )
    }

    fn successor(&self, position: &G::Position, mv: &G::Move, place: usize) -> Successor {
        let key = self.key(&self.0.play(position, mv));
        Successor { text: self.0.move_text(position, mv), key, place }
    }
}

impl<G: Game> Rules for Erased<G> {
    fn name(&self) -> String {
        self.0.name()
    }

    fn version(&self) -> String {
        self.0.version()
    }

    fn capabilities(&self) -> Capabilities {
        self.0.capabilities()
    }

    fn is_built_in(&self) -> bool {
        self.0.is_built_in(Internal)
    }

    fn default_threads(&self) -> usize {
        if self.0.is_parallel() { Workers::available() } else { 1 }
    }

    // Computed and not stored, so that it is a constant in `expand` if the game's own width is.
    #[inline]
    fn key_words(&self) -> usize {
        let words = self.0.key_words();
        KEY_WIDTHS.into_iter().find(|&width| width >= words).unwrap_or(words)
    }

    fn recurrence(&self) -> Recurrence {
        self.0.recurrence()
    }

    fn start(&self) -> Key {
        self.key(&self.0.start())
    }

    fn expand(&self, parents: &[u64], children: &mut Children) -> Result<()> {
        self.expand_with(
            parents,
            children,
            #[inline(always)]
            |_, mv, siblings| {
                u32::from(!(self.0.may_coincide(mv) && ends_in_repeat(siblings, self.key_words())))
            },
        )
    }

    fn expand_steps(&self, parents: &[u64], steps: Steps, children: &mut Children) -> Result<()> {
        self.expand_with(
            parents,
            children,
            #[inline(always)]
            |position, mv, _| match steps {
                Steps::Moves => 1,
                Steps::CaptureRoutes => self.0.count_routes(position, mv, Internal),
            },
        )
    }

    fn each_move(&self, key: &[u64], visit: &mut dyn FnMut(&dyn LegalMove)) -> Result<()> {
        let game = &self.0;
        let position = &self.position(key);
        game.moves(position, |mv| {
            let mut after = [0; MAX_KEY_WORDS];
            game.encode(&game.play(position, &mv), &mut after[..game.key_words()]);
            visit(&VisitedMove { game, position, mv, key: &after[..self.key_words()] });
        })
    }

    fn moves(&self, key: &[u64]) -> Result<Vec<Successor>> {
        let position = self.position(key);
        let mut moves = Vec::new();
        self.0.moves(&position, |mv| moves.push(self.successor(&position, &mv, moves.len())))?;
        moves.sort();
        Ok(moves)
    }

    fn play(&self, key: &[u64], text: &str) -> Result<Successor> {
        let position = self.position(key);
        let played = self.0.parse_move(&position, text)?;
        let mut count = 0;
        let mut place = None;
        self.0.moves(&position, |mv| {
            place = place.or((mv == played).then_some(count));
            count += 1;
        })?;
        let place = place.ok_or_else(|| Error::unlisted_move(text))?;
        Ok(self.successor(&position, &played, place))
    }

    fn play_all(
        &self,
        key: &[u64],
        texts: &[&str],
        wants_texts: bool,
        visit: &mut dyn FnMut(String, Key),
    ) -> Result<()> {
        let mut position = self.position(key);
        for text in texts {
            let played = self.0.parse_move(&position, text)?;
            let text =
                if wants_texts { self.0.move_text(&position, &played) } else { String::new() };
            position = self.0.play(&position, &played);
            visit(text, self.key(&position));
        }
        Ok(())
    }

    fn san(&self, key: &[u64], text: &str) -> Result<Option<String>> {
        let position = self.position(key);
        Ok(self.0.san(&position, &self.0.parse_move(&position, text)?))
    }

    fn count_lines(&self, key: &[u64], depth: u32) -> Result<u64> {
        perft::count_lines(&self.0, &self.position(key), depth)
    }

    fn walk(&self, key: &[u64], settings: &Walk) -> Result<Tally> {
        walk::run(&self.0, self.position(key), settings)
    }

    fn search(&self, key: &[u64], settings: &Search) -> Result<Answer> {
        search::run(&self.0, self, key, settings)
    }

    fn draw(&self, keys: &[Key]) -> Option<String> {
        self.0.draw(&Vec::from_iter(keys.iter().map(|key| self.position(key))))
    }

    fn to_move(&self, key: &[u64]) -> Side {
        self.0.to_move(&self.position(key))
    }

    fn side_name(&self, side: Side) -> &'static str {
        self.0.side_name(side)
    }

    fn outcome(&self, key: &[u64]) -> Result<Option<Outcome>> {
        self.0.outcome(&self.position(key))
    }

    fn evaluate(&self, key: &[u64]) -> Result<i32> {
        self.0.evaluate(&self.position(key))
    }

    fn tension(&self, key: &[u64]) -> Tension {
        self.0.tension(&self.position(key))
    }

    fn playout_plies(&self) -> u32 {
        self.0.playout_plies()
    }

    fn parse_position(&self, text: &str) -> Result<Key> {
        Ok(self.key(&self.0.parse_position(text)?))
    }

    fn write_position(&self, key: &[u64], text: &mut String) {
        self.0.write_position(&self.position(key), text);
    }

    fn to_squares(&self, key: &[u64]) -> Result<plain::Position> {
        self.0.to_squares(&self.position(key))
    }

    fn set_up(&self, squares: &plain::Position) -> Result<Key> {
        Ok(self.key(&self.0.set_up(squares)?))
    }

    fn audit(&self, key: &[u64]) -> Result<()> {
        self.0.audit(&self.position(key))
    }

    fn columns(&self) -> Columns {
        self.0.columns()
    }

    fn measure(&self, key: &[u64], values: &mut Vec<u64>) {
        self.0.measure(&self.position(key), values);
    }

    fn diagram(&self, key: &[u64]) -> Diagram {
        self.0.diagram(&self.position(key))
    }
}

struct VisitedMove<'a, G: Game> {
    game: &'a G,
    position: &'a G::Position,
    mv: G::Move,
    key: &'a [u64],
}

impl<G: Game> Sealed for VisitedMove<'_, G> {}

impl<G: Game> LegalMove for VisitedMove<'_, G> {
    fn key(&self) -> &[u64] {
        self.key
    }

    fn write_text(&self, text: &mut String) {
        self.game.write_move(self.position, &self.mv, text);
    }

    fn route(&self) -> Route {
        self.game.route(self.position, &self.mv)
    }

    fn urgency(&self) -> u16 {
        self.game.urgency(self.position, &self.mv)
    }
}

/// Whether the last of `keys` equals an earlier one.
fn ends_in_repeat(keys: &[u64], words: usize) -> bool {
    let (earlier, last) = keys.split_at(keys.len() - words);
    earlier.chunks_exact(words).any(|key| key == last)
}
