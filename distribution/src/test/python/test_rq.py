import operator
import unittest
from datetime import timedelta

import redis
import rq
from rq.job import JobStatus
from rq.scheduler import RQScheduler
from servers import SERVER


def fail_until(attempt):
    if rq.get_current_job().connection.incr("attempts") < attempt:
        raise RuntimeError("too early")
    return "at last"


def double_the_dependency():
    return 2 * rq.get_current_job().dependency.return_value()


class RqTest(unittest.TestCase):
    def setUp(self):
        self.redis = self.enterContext(redis.Redis(**SERVER))
        self.redis.flushall()
        self.queue = rq.Queue(connection=self.redis)

    def work(self):
        """Runs the ordinary worker, which forks for each job, until the queue is empty."""
        rq.Worker([self.queue], connection=self.redis).work(burst=True, logging_level="CRITICAL")

    def test_jobs_give_their_results(self):
        jobs = self.queue.enqueue_many([rq.Queue.prepare_data(operator.mul, (n, n)) for n in range(5)])
        self.work()
        self.assertEqual([0, 1, 4, 9, 16], [job.return_value() for job in jobs])
        self.assertEqual((0, 5), (self.queue.count, self.queue.finished_job_registry.count))

    def test_a_failed_job_keeps_its_cause_and_can_be_queued_again(self):
        job = self.queue.enqueue(fail_until, 2)
        self.work()
        self.assertEqual(JobStatus.FAILED, job.get_status())
        self.assertIn("RuntimeError: too early", job.latest_result().exc_string)
        self.queue.failed_job_registry.requeue(job)
        self.work()
        self.assertEqual("at last", job.return_value())

    def test_a_failing_job_is_retried(self):
        job = self.queue.enqueue(fail_until, 3, retry=rq.Retry(max=2))
        self.work()
        self.assertEqual(("at last", b"3"), (job.return_value(), self.redis.get("attempts")))

    def test_a_job_waits_for_its_dependency(self):
        second = self.queue.enqueue(double_the_dependency, depends_on=self.queue.enqueue(operator.add, 20, 1))
        self.assertEqual(JobStatus.DEFERRED, second.get_status())
        self.work()
        self.assertEqual(42, second.return_value())

    def test_the_scheduler_queues_the_jobs_that_are_due(self):
        due = self.queue.enqueue_in(timedelta(seconds=-1), operator.neg, 1)
        later = self.queue.enqueue_in(timedelta(hours=1), operator.neg, 2)
        scheduler = RQScheduler([self.queue], connection=self.redis, logging_level="CRITICAL")
        scheduler.acquire_locks()
        scheduler.enqueue_scheduled_jobs()
        self.work()
        self.assertEqual((-1, JobStatus.SCHEDULED), (due.return_value(), later.get_status()))
