//! `serve`: starts the server of the page for browsers.

use std::fmt;
use std::net::{IpAddr, TcpListener};
use std::path::PathBuf;
use std::time::Duration;

use plytree_engine::{Workers, games};
use plytree_pipeline::Tree;
use plytree_pipeline::job_file::{parse_threads, parse_time};
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::options::GameOptions;
use crate::output::Output;
use crate::server::{self, Api, Hosts};

/// The game that the page opens with, if neither a game nor a tree is given.
const DEFAULT_GAME: &str = "russian";

#[derive(clap::Args)]
pub(crate) struct Serve {
    /// A tree to explore
    dir: Option<PathBuf>,
    #[command(flatten)]
    game: GameOptions,
    /// The port, or 0 for any that is free
    #[arg(long, value_name = "N", default_value_t = 8337)]
    port: u16,
    /// The address to listen on; anyone who can reach it can use the page
    #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
    host: IpAddr,
    /// A name, beside localhost, by which browsers may ask for the page
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// The longest that a search may take
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = parse_time)]
    max_time: Duration,
    /// How many searches may run at once, each on one thread [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    searches: Option<usize>,
}

impl Serve {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let rules = match &self.dir {
            _ if self.game.is_given() => self.game.rules()?,
            Some(dir) => Tree::built_in_rules(dir)?,
            None => games::by_name(DEFAULT_GAME)?,
        };
        let tree = self.dir.map(|dir| Tree::open_with(&dir, rules.clone(), None)).transpose()?;
        let refused = |error| {
            Failure::failed(format!(
                "cannot listen on port {} of {}: {error}; --port chooses another",
                self.port, self.host
            ))
        };
        let listener = TcpListener::bind((self.host, self.port)).map_err(refused)?;
        output.print(&Report {
            url: format!("http://{}/", listener.local_addr().map_err(refused)?),
        })?;

        let api = Api::new(rules, tree, self.max_time.max(Duration::from_millis(1)));
        let hosts = Hosts { names: self.allow_host, is_public: !self.host.is_loopback() };
        let served =
            server::run(listener, api, hosts, self.searches.unwrap_or_else(Workers::available));
        served.map_err(|error| Failure::failed(format!("the server failed: {error}")))
    }
}

#[derive(Serialize)]
struct Report {
    url: String,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Open {} in a browser. Ctrl-C stops the server.", self.url)
    }
}
