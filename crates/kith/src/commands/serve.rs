//! `kith serve`.

use std::time::Duration;

use anyhow::{Context, Result};
use axum::serve::ListenerExt;
use tokio::{net::TcpListener, sync::oneshot};

use super::{
    Session,
    token::sign_in_link,
    work::{self, Upkeep},
};
use crate::{cli::Serve, cluster::Cluster, demo};

/// How long requests in progress may take once a shutdown has begun.
const GRACE: Duration = Duration::from_secs(10);

pub async fn run(session: &Session<'_>, serve: &Serve, cluster: Option<&Cluster>) -> Result<()> {
    let signal = work::stop_signal()?;
    let upkeep = Upkeep::new(session, &serve.background, cluster).await?;
    let listener = TcpListener::bind(serve.listen).await;
    let listener = listener.with_context(|| format!("cannot listen on {}", serve.listen))?;
    let url = format!("http://{}", listener.local_addr()?);
    let demo = match serve.demo {
        true => Some(demo::prepare(&session.kith, &session.cli.tenant).await?),
        false => None,
    };
    let owner = match &demo {
        Some(demo) => Some(demo.space_id),
        None => session.reader().await.ok().map(|caller| caller.space),
    };
    let link = match owner {
        // A login with only the serving role cannot make one, and still serves.
        Some(space) => sign_in_link(session, &url, space).await.ok(),
        None => None,
    };
    session.print(&serde_json::json!({ "url": url, "sign_in": link, "demo": demo }), |lines, _| {
        lines.add(format!("Kith is listening on {url}"));
        lines.add(match &link {
            Some(link) => format!("Open the People browser (this link works once): {link}"),
            None => "For the People browser, get a link with: kith token link --space personal:user:NAME".into(),
        });
        demo.iter().for_each(|demo| demo.invite(lines, &url));
    })?;
    // A request that comes before the model is loaded is told that its passages are pending.
    session.kith.expect_embedding_model(session.cli.embedding_model.is_on());
    let (stop, stopped) = oneshot::channel::<()>();
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let kith = &session.kith;
    let people_enabled = !serve.background.disable_people;
    let api = kith_http::router(kith.clone(), people_enabled, kith_mcp::router(kith.clone()));
    let server = axum::serve(listener, kith_web::around(api, kith.clone()));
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
