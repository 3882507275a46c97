//! `engine`: answers a board or a match runner, on standard input and output or over TCP.

use std::io::{self, BufReader};
use std::net::TcpListener;

use plytree_engine::play::EngineServer;

use crate::failure::{Failure, Result};
use crate::options::GameOptions;
use crate::output::Output;
use crate::search_options::{Method, SearchOptions};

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
        let rules = self.options.rules(&self.game)?;
        let server = EngineServer::new(rules.clone())?;
        let tree = self.options.open_tree(&rules)?;
        let settings = self.options.settings(tree.as_ref())?;
        let algorithm = self.search.into();
        let Some(address) = self.listen else {
            let served =
                server.serve(algorithm, &settings, &mut io::stdin().lock(), &mut io::stdout());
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
                server.serve(algorithm, &settings, &mut BufReader::new(&stream), &mut &stream)
            });
        }
        Ok(())
    }
}
