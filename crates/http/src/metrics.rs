//! `/metrics`, for Prometheus. Labels are route patterns, codes and random ids, never names.

use std::{
    collections::BTreeMap,
    fmt::Write,
    sync::LazyLock,
    time::{Duration, Instant},
};

use axum::{extract::State, http::header, response::IntoResponse};
use kith_service::{Kith, Status};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tokio::sync::Mutex;

const LATENCY_BUCKETS: [f64; 12] =
    [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 5.0, 30.0];
/// Counting is kept to about a twentieth of the time, however often it is asked for.
const REST_FACTOR: u32 = 20;

static RECORDER: LazyLock<Option<PrometheusHandle>> = LazyLock::new(|| {
    let handle =
        PrometheusBuilder::new().set_buckets(&LATENCY_BUCKETS).ok()?.install_recorder().ok()?;
    let upkept = handle.clone();
    // Samples pile up until they are folded into buckets, whether or not anyone scrapes.
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(Duration::from_secs(5));
            upkept.run_upkeep();
        }
    });
    Some(handle)
});

/// The gauges last read from the database, and until when they are reused.
static GAUGES: Mutex<Option<(String, Instant)>> = Mutex::const_new(None);

pub fn observe(method: &str, route: &str, code: &'static str, elapsed: Duration) {
    // An unknown route can come with any method, and labels must stay few.
    let method = if ["GET", "POST", "PATCH"].contains(&method) { method } else { "other" };
    if RECORDER.is_some() {
        let labels = [("method", method.to_owned()), ("route", route.to_owned())];
        metrics::histogram!("kith_request_seconds", &labels).record(elapsed);
        metrics::counter!("kith_requests_total", "route" => route.to_owned(), "code" => code)
            .increment(1);
    }
}

pub async fn serve(State(kith): State<Kith>) -> impl IntoResponse {
    let mut cached = GAUGES.lock().await;
    let started = Instant::now();
    if cached.as_ref().is_none_or(|(_, until)| *until < started) {
        let text = gauges(kith.status().await.ok());
        *cached = Some((text, Instant::now() + started.elapsed() * REST_FACTOR));
    }
    let gauges = cached.as_ref().map(|(text, _)| text.clone()).unwrap_or_default();
    let requests = RECORDER.as_ref().map(PrometheusHandle::render).unwrap_or_default();
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], gauges + &requests)
}

/// Written afresh each time, so that no series outlives what it describes.
fn gauges(status: Option<Status>) -> String {
    let mut series: BTreeMap<String, BTreeMap<String, i64>> = BTreeMap::new();
    let mut add = |name: &str, labels: String, value| {
        *series.entry(format!("kith_{name}")).or_default().entry(labels).or_default() += value
    };
    add("database_up", String::new(), status.is_some().into());
    for job in status.iter().flat_map(|status| &status.jobs) {
        add("job_running", format!("{{name=\"{job}\"}}"), 1);
    }
    for space in status.iter().flat_map(|status| &status.spaces) {
        let labels = || format!("{{space=\"{}\"}}", space.id);
        add("log_position", labels(), space.position.0);
        space.feed_lag.into_iter().for_each(|lag| add("feed_lag_events", labels(), lag));
        add("erasures_pending", String::new(), space.erasures_pending as i64);
        add("erasure_backlog_events", String::new(), space.erasure_backlog);
        space.counts.iter().for_each(|(name, count)| add(name, String::new(), *count));
    }
    let mut text = String::new();
    for (name, values) in series {
        _ = writeln!(text, "# TYPE {name} gauge");
        values.iter().for_each(|(labels, value)| _ = writeln!(text, "{name}{labels} {value}"));
    }
    text
}
