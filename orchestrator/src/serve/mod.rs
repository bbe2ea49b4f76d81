//! The HTTP server of `stressctl serve`. It only reads, and only below its folder.
//!
//! [`site`] decides what a path means. This module is the protocol: methods, hosts and headers.

mod site;

use std::net::{IpAddr, TcpListener};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use tokio_util::io::ReaderStream;

use self::site::Reply;
pub use self::site::Site;
use crate::error::{IoContext, Result};

struct Server {
    site: Site,
    is_loopback: bool,
}

/// Serves until the process is ended.
pub fn serve(listener: TcpListener, site: Site) -> Result<()> {
    let serve = async {
        let server = Server { site, is_loopback: listener.local_addr()?.ip().is_loopback() };
        listener.set_nonblocking(true)?;
        let routes = axum::Router::new().fallback(answer).with_state(Arc::new(server));
        axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await
    };
    crate::process::runtime()?.block_on(serve).cannot_do("serve")
}

async fn answer(State(server): State<Arc<Server>>, request: Request) -> Response {
    if ![Method::GET, Method::HEAD].contains(request.method()) {
        return (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD")]).into_response();
    }
    if server.is_loopback && !is_addressed_locally(request.headers()) {
        return (StatusCode::FORBIDDEN, "Use localhost or an IP address, or serve with --bind.\n").into_response();
    }
    let uri = request.uri().clone();
    let reply = tokio::task::spawn_blocking(move || server.site.get(uri.path(), uri.query())).await;
    let mut response = reply.map_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response(), respond);
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert("cross-origin-resource-policy", HeaderValue::from_static("same-origin"));
    response
}

/// Any web page could point a name of its own at the loopback address, and then read the reports as its own site.
fn is_addressed_locally(headers: &HeaderMap) -> bool {
    headers.get(header::HOST).is_none_or(|host| {
        Authority::try_from(host.as_bytes()).is_ok_and(|authority| {
            let name = authority.host().trim_matches(['[', ']']);
            name.eq_ignore_ascii_case("localhost") || name.parse::<IpAddr>().is_ok()
        })
    })
}

fn respond(reply: Reply) -> Response {
    match reply {
        Reply::Made(media_type, bytes) => ([(header::CONTENT_TYPE, media_type)], bytes).into_response(),
        Reply::File(media_type, file) => {
            let length = file.metadata().map_or(0, |file| file.len());
            // A log may be growing.
            let content = tokio::io::AsyncReadExt::take(tokio::fs::File::from_std(file), length);
            let headers = [
                (header::CONTENT_TYPE, media_type.to_owned()),
                (header::CONTENT_LENGTH, length.to_string()),
                (header::CONTENT_SECURITY_POLICY, "sandbox".to_owned()),
            ];
            (headers, Body::from_stream(ReaderStream::new(content))).into_response()
        }
        Reply::Folder(path) => Redirect::temporary(&path).into_response(),
        Reply::Unchanged => StatusCode::NO_CONTENT.into_response(),
        Reply::Missing(cause) => (StatusCode::NOT_FOUND, cause + "\n").into_response(),
    }
}
