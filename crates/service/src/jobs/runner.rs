//! Running a job in every space that has work for it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use kith_domain::Id;
use tokio::{sync::Semaphore, task::JoinSet, time::sleep};

use crate::{Result, store::Alarm};

/// Every write rings the alarm, and few make work. The runner therefore looks no more often than this.
const REST_BETWEEN_LOOKS: Duration = Duration::from_millis(100);
/// A space waits this long after a step has failed for a reason that is unlikely to pass by itself.
const REST_AFTER_FAILURE: Duration = Duration::from_secs(5);
/// A space waits this long after a step has failed because the database was busy or away.
const REST_AFTER_OUTAGE: Duration = Duration::from_millis(500);

/// What a step leaves behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The space may have more work, and gets another step after the other spaces have had theirs.
    More,
    /// The space gets no further step until [`Job::due_spaces`] lists it again.
    Idle,
}

/// Background work that is done space by space. It must be safe to run in two processes at once.
pub trait Job: Send + Sync + 'static {
    /// What the job is called in the server's log, such as "erasure cleanup".
    const NAME: &str;
    /// How many spaces may be in a step at the same time.
    const SPACES_AT_ONCE: usize = 1;

    /// The spaces that may have work.
    fn due_spaces(&self) -> impl Future<Output = Result<Vec<Id>>> + Send;

    /// Does some of one space's work, and stores the progress. Other spaces wait until it returns.
    fn step(&self, space: Id) -> impl Future<Output = Result<Step>> + Send;
}

/// Runs a job, and looks for new work whenever `alarm` rings. It never returns. Dropping the future
/// stops the steps that are under way.
pub async fn run_forever<J: Job>(job: J, mut alarm: Alarm) {
    let job = Arc::new(job);
    // The semaphore serves its waiters in order, which is what makes the spaces take turns.
    let turns = Arc::new(Semaphore::new(J::SPACES_AT_ONCE));
    let mut tasks = JoinSet::new();
    let mut space_of_task = HashMap::new();
    loop {
        while let Some(ended) = tasks.try_join_next_with_id() {
            space_of_task.remove(&ended.map_or_else(|error| error.id(), |(task, ())| task));
        }
        let due = job.due_spaces().await.unwrap_or_else(|error| {
            log_failure::<J>(None, &error);
            Vec::new()
        });
        let mut is_any_still_working = false;
        for space in due {
            if space_of_task.values().any(|working| *working == space) {
                is_any_still_working = true;
            } else {
                let task = tasks.spawn(step_until_idle(job.clone(), space, turns.clone()));
                space_of_task.insert(task.id(), space);
            }
        }
        sleep(REST_BETWEEN_LOOKS).await;
        tokio::select! {
            () = alarm.wait() => {}
            // A task that was in its last step may have missed the newest work, so look again when it ends.
            Some(ended) = tasks.join_next_with_id(), if is_any_still_working => {
                space_of_task.remove(&ended.map_or_else(|error| error.id(), |(task, ())| task));
            }
        }
    }
}

async fn step_until_idle<J: Job>(job: Arc<J>, space: Id, turns: Arc<Semaphore>) {
    loop {
        let turn = turns.acquire().await;
        let step = job.step(space).await;
        drop(turn);
        match step {
            Ok(Step::More) => {}
            Ok(Step::Idle) => return,
            Err(error) => {
                log_failure::<J>(Some(space), &error);
                let rest =
                    if error.is_transient() { REST_AFTER_OUTAGE } else { REST_AFTER_FAILURE };
                return sleep(rest).await;
            }
        }
    }
}

/// An outage of the database is not logged here, since every job would repeat it each second.
fn log_failure<J: Job>(space: Option<Id>, error: &crate::Error) {
    if !error.is_transient() {
        let space = space.map(tracing::field::display);
        tracing::error!(space, %error, "{} failed, and will be tried again", J::NAME);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use tokio::sync::mpsc;

    use super::*;
    use crate::{
        Error,
        store::{Signals, random_id},
    };

    /// Gives each space a number of steps, and reports each step. A space with none left fails.
    struct Countdown {
        steps_left: Mutex<Vec<(Id, usize)>>,
        report: mpsc::UnboundedSender<Id>,
    }

    impl Job for Countdown {
        const NAME: &str = "counting down";

        async fn due_spaces(&self) -> Result<Vec<Id>> {
            Ok(self.steps_left.lock().unwrap().iter().map(|(space, _)| *space).collect())
        }

        async fn step(&self, space: Id) -> Result<Step> {
            tokio::task::yield_now().await;
            let mut all = self.steps_left.lock().unwrap();
            let (_, left) = all.iter_mut().find(|(id, _)| *id == space).unwrap();
            *left = left.checked_sub(1).ok_or(Error::Crashed)?;
            self.report.send(space).unwrap();
            Ok(if *left > 0 { Step::More } else { Step::Idle })
        }
    }

    /// The spaces of all steps that succeed, in the order in which they ran.
    async fn order_of_steps(steps: &[(Id, usize)]) -> Vec<Id> {
        let (report, mut reports) = mpsc::unbounded_channel();
        let job = Countdown { steps_left: Mutex::new(steps.to_vec()), report };
        let signals = Signals::default();
        let runner = tokio::spawn(run_forever(job, signals.alarm()));
        let mut order = Vec::new();
        for _ in 0..steps.iter().map(|(_, count)| count).sum() {
            order.push(reports.recv().await.unwrap());
        }
        runner.abort();
        order
    }

    #[tokio::test]
    async fn a_space_with_much_work_takes_turns_with_the_others() {
        let large = random_id();
        let small = random_id();
        let order = order_of_steps(&[(large, 4), (small, 2)]).await;
        assert_eq!(order, [large, small, large, small, large, large]);
    }

    #[tokio::test]
    async fn a_failing_space_does_not_stop_the_others() {
        let sound = random_id();
        assert_eq!(order_of_steps(&[(random_id(), 0), (sound, 2)]).await, [sound, sound]);
    }
}
