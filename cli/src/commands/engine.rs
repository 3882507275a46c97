use std::io::{self, BufReader};
use std::net::TcpListener;

use plytree_engine::Record;

use crate::failure::{Failure, Result};
use crate::options::GameOptions;
use crate::output::Output;
use crate::protocol;
use crate::thinker::{Method, SearchOptions, Thinker};

#[derive(clap::Args)]
pub(crate) struct Engine {
    #[command(flatten)]
    game: GameOptions,
    /// How moves are chosen
    #[arg(long, value_name = "METHOD", default_value = "alphabeta", ignore_case = true)]
    search: Method,
    /// Serve one board after another at this address, and not on standard input and output
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    #[command(flatten)]
    options: SearchOptions,
}

impl Engine {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let rules = self.game.rules()?;
        let (protocol, thinker) = (protocol::of(&rules)?, Thinker::new(self.options, &rules)?);
        let (player, start) = ((&thinker, self.search), Record::new(rules.clone(), rules.start()));
        let Some(address) = self.listen else {
            let served =
                protocol::serve(&*protocol, player, start, (io::stdin().lock(), io::stdout()));
            return served.map_err(|error| {
                Failure::failed(format!("cannot read the board's commands: {error}"))
            });
        };
        let refused = |error| Failure::input(format!("cannot listen on {address}: {error}"));
        let listener = TcpListener::bind(&address).map_err(refused)?;
        output.remark(&format!("Listening on {}", listener.local_addr().map_err(refused)?))?;
        for stream in listener.incoming().flatten() {
            // A board that breaks off is no reason to turn the next one away.
            let _ = stream.set_nodelay(true).and_then(|()| {
                protocol::serve(
                    &*protocol,
                    player,
                    start.clone(),
                    (BufReader::new(&stream), &stream),
                )
            });
        }
        Ok(())
    }
}
