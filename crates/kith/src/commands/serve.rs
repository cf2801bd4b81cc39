//! `kith serve`.

use std::time::Duration;

use anyhow::{Context, Result};
use axum::serve::ListenerExt;
use tokio::{net::TcpListener, sync::oneshot};

use super::{
    Session,
    work::{self, Upkeep},
};
use crate::{cli::Serve, cluster::Cluster, demo};

/// How long requests in progress may take once a shutdown has begun.
const GRACE: Duration = Duration::from_secs(10);

pub async fn run(session: &Session<'_>, serve: &Serve, cluster: Option<&Cluster>) -> Result<()> {
    let (signal, upkeep) =
        (work::stop_signal()?, Upkeep::new(session, &serve.background, cluster).await?);
    let listener = TcpListener::bind(serve.listen).await;
    let listener = listener.with_context(|| format!("cannot listen on {}", serve.listen))?;
    let url = format!("http://{}", listener.local_addr()?);
    let demo = match serve.demo {
        true => Some(demo::prepare(&session.kith, &session.cli.tenant).await?),
        false => None,
    };
    session.print(&serde_json::json!({ "url": url, "demo": demo }), |lines, _| {
        lines.add(format!("Kith is listening on {url}"));
        demo.iter().for_each(|demo| demo.invite(lines, &url));
    })?;
    let (stop, stopped) = oneshot::channel::<()>();
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let server = axum::serve(
        listener,
        kith_http::router(
            session.kith.clone(),
            !serve.background.disable_people,
            kith_mcp::router(session.kith.clone()),
        ),
    );
    let server =
        tokio::spawn(server.with_graceful_shutdown(async { _ = stopped.await }).into_future());
    upkeep.run_until(signal, !serve.no_worker).await;
    session.kith.begin_stopping();
    tracing::info!("finishing the requests in progress");
    drop(stop);
    if tokio::time::timeout(GRACE, server).await.is_err() {
        tracing::warn!("some requests did not finish in time");
    }
    Ok(())
}
