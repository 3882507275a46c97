//! The one implementation of [`Rules`]: a [`Game`] whose types are erased.
//!
//! Each method decodes a key, calls the game and encodes the result. The algorithms that `Rules`
//! offers are compiled here for each game, so their inner loops make no dynamic call. That puts
//! this module above the algorithms, and [`Game::into_rules`], which calls it, is the one place
//! where the ground floor reaches up.

mod fold;

use std::sync::Arc;

use plytree_cpu::{vectorised, with_bit_instructions};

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
    Arc::new(Erased { game: Arc::new(game), folding: None })
}

struct Erased<G> {
    game: Arc<G>,
    /// If the rules are folded, which earlier levels can hold a class again.
    folding: Option<Recurrence>,
}

impl<G> Sealed for Erased<G> {}

impl<G: Game + 'static> Erased<G> {
    #[inline(always)]
    fn position(&self, key: &[u64]) -> G::Position {
        self.game.decode(&key[..self.game.key_words()])
    }

    #[inline(always)]
    fn padded_key(&self, position: &G::Position) -> [u64; MAX_KEY_WORDS] {
        let mut key = [0; MAX_KEY_WORDS];
        self.game.encode(position, &mut key[..self.game.key_words()]);
        key
    }

    /// Appends the key of `position`, padded with zeros to the width of [`Rules::key_words`].
    #[inline(always)]
    fn push_key(&self, position: &G::Position, keys: &mut Vec<u64>) {
        keys.extend_from_slice(&self.padded_key(position)[..self.key_words()]);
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
        let Children { keys, parents: parent_places, exchanged } = children;
        exchanged.clear();
        keys.clear();
        parent_places.clear();
        with_bit_instructions(
            #[inline(always)]
            || {
                for (place, parent) in (0..).zip(parents.chunks_exact(self.key_words())) {
                    if self.game.expand_key(parent, keys, Internal) {
                        parent_places.resize(keys.len() / self.key_words(), place);
                        continue;
                    }
                    let position = self.position(parent);
                    let first_child = keys.len();
                    self.game.moves(
                        &position,
                        #[inline(always)]
                        |mv| {
                            let start = keys.len();
                            self.push_key(&self.game.play(&position, &mv), keys);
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
        let key = self.key(&self.game.play(position, mv));
        Successor { text: self.game.move_text(position, mv), key, place }
    }
}

impl<G: Game + 'static> Rules for Erased<G> {
    fn name(&self) -> String {
        self.game.name()
    }

    fn version(&self) -> String {
        self.game.version()
    }

    fn capabilities(&self) -> Capabilities {
        let all = self.game.capabilities();
        // Folding takes a child out of its row.
        Capabilities { rows: all.rows.filter(|_| !self.is_folded()), ..all }
    }

    fn is_built_in(&self) -> bool {
        self.game.is_built_in(Internal)
    }

    fn default_threads(&self) -> usize {
        if self.game.is_parallel() { Workers::available() } else { 1 }
    }

    // Computed and not stored, so that it is a constant in `expand` if the game's own width is.
    #[inline]
    fn key_words(&self) -> usize {
        let words = self.game.key_words();
        KEY_WIDTHS.into_iter().find(|&width| width >= words).unwrap_or(words)
    }

    fn recurrence(&self) -> Recurrence {
        self.folding.unwrap_or_else(|| self.game.recurrence())
    }

    fn start(&self) -> Key {
        self.key(&self.game.start())
    }

    fn expand(&self, parents: &[u64], children: &mut Children) -> Result<()> {
        self.expand_with(
            parents,
            children,
            #[inline(always)]
            |_, mv, siblings| {
                u32::from(
                    !(self.game.may_coincide(mv) && ends_in_repeat(siblings, self.key_words())),
                )
            },
        )?;
        if self.is_folded() {
            self.fold_children(children)?;
            self.merge_siblings(children);
        }
        Ok(())
    }

    fn expand_steps(&self, parents: &[u64], steps: Steps, children: &mut Children) -> Result<()> {
        self.expand_with(
            parents,
            children,
            #[inline(always)]
            |position, mv, _| match steps {
                Steps::Moves => 1,
                Steps::CaptureRoutes => self.game.count_routes(position, mv, Internal),
            },
        )?;
        if self.is_folded() { self.fold_children(children) } else { Ok(()) }
    }

    fn each_image(&self, key: &[u64], visit: &mut dyn FnMut(&[u64])) -> Result<()> {
        self.game.images(&self.position(key), |image| {
            visit(&self.padded_key(&image)[..self.key_words()]);
        })
    }

    fn with_folding(&self, is_folded: bool) -> Arc<dyn Rules> {
        let folding = is_folded.then(|| self.recurrence_of_classes());
        Arc::new(Erased { game: Arc::clone(&self.game), folding })
    }

    fn is_folded(&self) -> bool {
        self.folding.is_some()
    }

    fn fold(&self, keys: &mut [u64]) -> Result<()> {
        let mut keys = keys.chunks_exact_mut(self.key_words());
        if self.is_folded() {
            keys.try_for_each(|key| self.fold_key(key).map(drop))
        } else {
            Ok(())
        }
    }

    fn wins_at_once(&self, keys: &[u64], wins: &mut [bool]) {
        vectorised(
            #[inline(always)]
            || {
                for (key, wins) in keys.chunks_exact(self.key_words()).zip(wins) {
                    *wins = self.game.wins_at_once(key, Internal);
                }
            },
        );
    }

    fn each_move(&self, key: &[u64], visit: &mut dyn FnMut(&dyn LegalMove)) -> Result<()> {
        let game = &*self.game;
        let position = &self.position(key);
        game.moves(position, |mv| {
            let after = self.padded_key(&game.play(position, &mv));
            visit(&VisitedMove { game, position, mv, key: &after[..self.key_words()] });
        })
    }

    fn moves(&self, key: &[u64]) -> Result<Vec<Successor>> {
        let position = self.position(key);
        let mut moves = Vec::new();
        self.game.moves(&position, |mv| moves.push(self.successor(&position, &mv, moves.len())))?;
        moves.sort();
        Ok(moves)
    }

    fn play(&self, key: &[u64], text: &str) -> Result<Successor> {
        let position = self.position(key);
        let played = self.game.parse_move(&position, text)?;
        let mut count = 0;
        let mut place = None;
        self.game.moves(&position, |mv| {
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
            let played = self.game.parse_move(&position, text)?;
            let text =
                if wants_texts { self.game.move_text(&position, &played) } else { String::new() };
            position = self.game.play(&position, &played);
            visit(text, self.key(&position));
        }
        Ok(())
    }

    fn san(&self, key: &[u64], text: &str) -> Result<Option<String>> {
        let position = self.position(key);
        Ok(self.game.san(&position, &self.game.parse_move(&position, text)?))
    }

    fn count_lines(&self, key: &[u64], depth: u32) -> Result<u64> {
        perft::count_lines(&*self.game, &self.position(key), depth)
    }

    fn walk(&self, key: &[u64], settings: &Walk) -> Result<Tally> {
        walk::run(&*self.game, self.position(key), settings)
    }

    fn search(&self, key: &[u64], settings: &Search) -> Result<Answer> {
        search::run(&*self.game, self, key, settings)
    }

    fn draw(&self, keys: &[Key]) -> Option<String> {
        self.game.draw(&Vec::from_iter(keys.iter().map(|key| self.position(key))))
    }

    fn to_move(&self, key: &[u64]) -> Side {
        self.game.to_move(&self.position(key))
    }

    fn side_name(&self, side: Side) -> &'static str {
        self.game.side_name(side)
    }

    fn outcome(&self, key: &[u64]) -> Result<Option<Outcome>> {
        self.game.outcome(&self.position(key))
    }

    fn evaluate(&self, key: &[u64]) -> Result<i32> {
        self.game.evaluate(&self.position(key))
    }

    fn tension(&self, key: &[u64]) -> Tension {
        self.game.tension(&self.position(key))
    }

    fn playout_plies(&self) -> u32 {
        self.game.playout_plies()
    }

    fn parse_position(&self, text: &str) -> Result<Key> {
        Ok(self.key(&self.game.parse_position(text)?))
    }

    fn write_position(&self, key: &[u64], text: &mut String) {
        self.game.write_position(&self.position(key), text);
    }

    fn to_squares(&self, key: &[u64]) -> Result<plain::Position> {
        self.game.to_squares(&self.position(key))
    }

    fn set_up(&self, squares: &plain::Position) -> Result<Key> {
        Ok(self.key(&self.game.set_up(squares)?))
    }

    fn audit(&self, key: &[u64]) -> Result<()> {
        self.game.audit(&self.position(key))
    }

    fn columns(&self) -> Columns {
        self.game.columns()
    }

    fn measure(&self, key: &[u64], values: &mut Vec<u64>) {
        self.game.measure(&self.position(key), values);
    }

    fn diagram(&self, key: &[u64]) -> Diagram {
        self.game.diagram(&self.position(key))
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

    fn paths(&self) -> Vec<Vec<u8>> {
        self.game.paths(self.position, &self.mv, Internal)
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
