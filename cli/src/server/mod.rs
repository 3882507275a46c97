//! The HTTP side of `serve`: routes, guards and the page's files.

mod api;
mod connections;
mod games_text;
mod picture;
mod view;

use std::io;
use std::net::{IpAddr, TcpListener};
use std::sync::Arc;

pub(crate) use api::Api;
use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;

use crate::failure::{Result, Status};

const MAX_BODY: usize = 1 << 20;
/// The threads that answer everything but searches.
const QUERY_THREADS: usize = 8;

const CONTENT_SECURITY_POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// Each file's route and text.
macro_rules! files {
    ($($name:literal),*) => { [$((concat!("/", $name), include_str!(concat!("../../web/", $name)))),*] };
}

#[rustfmt::skip]
const FILES: [(&str, &str); 24] = files![
    "index.html", "page.css", "board.css", "pieces.svg", "icon.svg", "main.js", "address.js", "api.js", "dom.js",
    "board.js", "picker.js", "explore.js", "nearby.js", "overview.js", "play.js", "puzzles.js",
    "drag.js", "editor.js", "finder.js", "moves.js", "press.js", "setup.js", "stage.js", "worth.js"
];

/// The host names that requests may be addressed to. Without that check, any web site could point a
/// name of its own at this machine (DNS rebinding), and read the answers.
pub(crate) struct Hosts {
    pub(crate) names: Vec<String>,
    /// Whether it listens beyond this machine, where its own addresses are not known.
    pub(crate) is_public: bool,
}

impl Hosts {
    fn allow(&self, host: &Authority) -> bool {
        match host.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            _ if host.as_str().contains('@') => false,
            Ok(address) if self.is_public || address.is_loopback() => true,
            _ => self
                .names
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .any(|name| name.eq_ignore_ascii_case(host.host())),
        }
    }
}

/// Serves until the process ends.
pub(crate) fn run(
    listener: TcpListener,
    api: Api,
    hosts: Hosts,
    searches: usize,
) -> io::Result<()> {
    let api = Arc::new(api);
    let slots = Some(Arc::new(Semaphore::new(searches)));
    let mut router = Router::new()
        .route("/api/info", get_route(&api, Api::info))
        .route("/api/stats", get_route(&api, Api::stats))
        .route("/api/position", post_route(&api, &None, Api::position))
        .route("/api/opening", get_route(&api, Api::opening))
        .route("/api/setup", post_route(&api, &None, Api::setup))
        .route("/api/record", post_route(&api, &None, Api::write_record))
        .route("/api/pdn", post_route(&api, &None, Api::pdn))
        .route("/api/best", post_route(&api, &slots, Api::best))
        .route("/api/puzzle", post_route(&api, &slots, Api::puzzle))
        .route("/api/quiz", post_route(&api, &slots, Api::quiz));
    for (path, text) in FILES {
        let kind = match path.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        router = router.route(
            path.trim_end_matches("index.html"),
            get(move || async move { ([(header::CONTENT_TYPE, kind)], text) }),
        );
    }
    let router = router
        .fallback(async || refusal(StatusCode::NOT_FOUND, "there is no such page"))
        .layer(DefaultBodyLimit::max(MAX_BODY))
        .layer(middleware::from_fn_with_state(Arc::new(hosts), guard));

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(searches + QUERY_THREADS)
        .build()?;
    runtime.block_on(connections::serve(listener, router))
}

/// Checks each request's host, and adds the headers that every response has.
async fn guard(State(hosts): State<Arc<Hosts>>, request: Request, next: Next) -> Response {
    let host = request
        .headers()
        .get(header::HOST)
        .and_then(|host| Authority::try_from(host.as_bytes()).ok());
    if !host.is_some_and(|host| hosts.allow(&host)) {
        return refusal(
            StatusCode::FORBIDDEN,
            "this server does not answer to that name; --allow-host adds one",
        );
    }
    // The page adds `?soft` to get its refusals with status 200, because a browser logs any other as
    // an error, even for a mistyped position.
    let is_soft = request.uri().query() == Some("soft");
    let mut response = next.run(request).await;
    if is_soft && response.status().is_client_error() {
        *response.status_mut() = StatusCode::OK;
    }
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn refusal(status: StatusCode, error: &str) -> Response {
    (status, Json(serde_json::json!({"error": error, "status": status.as_u16()}))).into_response()
}

/// A route that takes no input.
fn get_route<T: Serialize + Send + 'static>(
    api: &Arc<Api>,
    answer: fn(&Api) -> Result<T>,
) -> MethodRouter {
    let api = Arc::clone(api);
    get(move || respond(api, answer))
}

/// A route that takes JSON. If it has `slots`, each request needs a free one, or is turned away.
fn post_route<Q, T>(
    api: &Arc<Api>,
    slots: &Option<Arc<Semaphore>>,
    answer: fn(&Api, Q) -> Result<T>,
) -> MethodRouter
where
    Q: DeserializeOwned + Send + 'static,
    T: Serialize + Send + 'static,
{
    let api = Arc::clone(api);
    let slots = slots.clone();
    post(move |request: Request| async move {
        let query =
            tokio::time::timeout(connections::PATIENCE, Json::<Q>::from_request(request, &()));
        let Ok(query) = query.await else {
            return refusal(StatusCode::REQUEST_TIMEOUT, "the request took too long to arrive");
        };
        match (query, slots.map(Semaphore::try_acquire_owned).transpose()) {
            (Err(rejection), _) => refusal(rejection.status(), &rejection.body_text()),
            (_, Err(_)) => {
                refusal(StatusCode::TOO_MANY_REQUESTS, "the server is busy with other searches")
            }
            (Ok(Json(query)), Ok(slot)) => {
                // The slot is held for as long as the search runs, even if its client has gone.
                respond(api, move |api| {
                    let _slot = slot;
                    answer(api, query)
                })
                .await
            }
        }
    })
}

/// Runs `answer` on a thread that may block, and turns its result into a response.
async fn respond<T: Serialize + Send + 'static>(
    api: Arc<Api>,
    answer: impl FnOnce(&Api) -> Result<T> + Send + 'static,
) -> Response {
    match tokio::task::spawn_blocking(move || api.prepare().and_then(|_lock| answer(&api))).await {
        Ok(Ok(answer)) => Json(answer).into_response(),
        Ok(Err(failure)) if failure.status == Status::BadInput => {
            refusal(StatusCode::BAD_REQUEST, &failure.message)
        }
        Ok(Err(failure)) => refusal(StatusCode::INTERNAL_SERVER_ERROR, &failure.message),
        Err(_) => refusal(StatusCode::INTERNAL_SERVER_ERROR, "an internal error"),
    }
}
