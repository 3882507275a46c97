//! Accepts connections, and closes those that are slow to send a request.
//!
//! Each takes a file descriptor, so clients that never finish would otherwise keep all others out.

use std::io;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use nix::sys::resource::{Resource, getrlimit, setrlimit};

/// How long a client may take over a request's head, and again over its body.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);
/// The wait after a connection could not be accepted, as when no descriptor is free.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// Serves until the process ends.
pub(super) async fn serve(listener: std::net::TcpListener, router: Router) -> io::Result<()> {
    // The usual soft limit is only 1,024. If it cannot be raised, the timeouts still free descriptors.
    let _ = getrlimit(Resource::RLIMIT_NOFILE)
        .and_then(|(_, hard)| setrlimit(Resource::RLIMIT_NOFILE, hard, hard));
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    let mut protocol = http1::Builder::new();
    protocol.timer(TokioTimer::new()).header_read_timeout(PATIENCE);
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let service = TowerToHyperService::new(router.clone());
                // A connection that fails concerns its client alone.
                tokio::spawn(protocol.serve_connection(TokioIo::new(stream), service));
            }
            Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
        }
    }
}
