//! `kith serve`: serves the HTTP API, MCP and the People browser, and runs the background jobs
//! beside them.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, Result};
use axum::serve::ListenerExt;
use clap::{Args, builder::BoolishValueParser};
use tokio::{net::TcpListener, sync::oneshot};

use super::{
    token::sign_in_link,
    worker::{self, Worker, WorkerArgs},
};
use crate::{cluster::Cluster, demo, session::Session};

/// How long requests in progress may take once a shutdown has begun.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Arguments {
    /// The address and port to listen on
    #[arg(long, env = "KITH_LISTEN", default_value = "127.0.0.1:7410", value_name = "ADDR")]
    #[arg(value_parser = parse_address)]
    pub listen: SocketAddr,
    /// Add a small fictional circle in a space of its own, and print a request to try
    #[arg(long)]
    pub demo: bool,
    /// Leave the background jobs to `kith worker`
    #[arg(long, env = "KITH_NO_WORKER", value_parser = BoolishValueParser::new())]
    pub no_worker: bool,
    #[command(flatten)]
    pub background: WorkerArgs,
}

/// Resolves `HOST:PORT` to its first address.
fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let mut resolved = std::net::ToSocketAddrs::to_socket_addrs(text).into_iter().flatten();
    resolved.next().ok_or("must be HOST:PORT")
}

/// Serves until SIGINT or SIGTERM, and then lets the requests in progress finish.
pub async fn run(session: &Session<'_>, args: &Arguments, cluster: Option<&Cluster>) -> Result<()> {
    let signal = worker::stop_signal()?;
    let worker = Worker::new(session, &args.background, cluster).await?;
    let listener = TcpListener::bind(args.listen).await;
    let listener = listener.with_context(|| format!("cannot listen on {}", args.listen))?;
    let url = format!("http://{}", listener.local_addr()?);
    let demo = match args.demo {
        true => Some(demo::prepare(&session.kith, &session.options.tenant).await?),
        false => None,
    };
    let sign_in_space = match &demo {
        Some(demo) => Some(demo.space_id),
        None => session.reader().await.ok().map(|caller| caller.space),
    };
    let link = match sign_in_space {
        // A database login that has only the serving role cannot make a link. The server then
        // starts without one.
        Some(space) => sign_in_link(session, &url, space).await.ok(),
        None => None,
    };
    session.print(&serde_json::json!({ "url": url, "sign_in": link, "demo": demo }), |lines, _| {
        lines.add(format!("Kith is listening on {url}"));
        lines.add(match &link {
            Some(link) => format!("Open the People browser (this link works once): {link}"),
            None => "For the People browser, get a link with: kith token link --space personal:user:NAME".into(),
        });
        demo.iter().for_each(|demo| demo.describe_requests(lines, &url));
    })?;
    // This is set before serving begins, so that a search which arrives while the model is still
    // loading reports its passages as waiting for a vector.
    session.kith.recall.expect_embedding_model(session.options.embedding_model.is_on());
    let (stop, stopped) = oneshot::channel::<()>();
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let kith = &session.kith;
    let people_enabled = !args.background.disable_people;
    let api = kith_http::router(kith.clone(), people_enabled, kith_mcp::router(kith.clone()));
    let server = axum::serve(listener, kith_web::around(api, kith.clone()));
    let server =
        tokio::spawn(server.with_graceful_shutdown(async { _ = stopped.await }).into_future());
    worker.run_until(signal, !args.no_worker).await;
    session.kith.begin_stopping();
    tracing::info!("finishing the requests in progress");
    drop(stop);
    if tokio::time::timeout(SHUTDOWN_GRACE, server).await.is_err() {
        tracing::warn!("some requests did not finish in time");
    }
    Ok(())
}
