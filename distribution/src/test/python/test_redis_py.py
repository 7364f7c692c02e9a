import os
import unittest
from concurrent.futures import ThreadPoolExecutor

import redis
import redis.asyncio
from servers import CLUSTER_NODE, SERVER, until


class RedisPyTest(unittest.TestCase):
    def setUp(self):
        self.redis = self.connect()
        self.redis.flushall()

    def connect(self, **options):
        return self.enterContext(redis.Redis(**SERVER, decode_responses=True, **options))

    def test_a_login_chooses_its_user_and_database(self):
        self.redis.acl_setuser("app", enabled=True, passwords=["+secret"], keys=["app:*"], categories=["+@all"])
        app = self.connect(username="app", password="secret", db=2, client_name="web")
        info = app.client_info()
        self.assertEqual(("app", 2, "web"), (info["user"], info["db"], info["name"]))
        self.assertRaises(redis.exceptions.NoPermissionError, app.get, "other")

    def test_replies_of_each_type_are_decoded(self):
        data = os.urandom(300_000)
        with redis.Redis(**SERVER) as binary:
            binary.set("bytes", data, ex=600)
            self.assertEqual(data, binary.get("bytes"))
        self.redis.hset("hash", mapping={"name": "é", "age": 3})
        self.assertEqual({"name": "é", "age": "3"}, self.redis.hgetall("hash"))
        self.redis.zadd("scores", {"a": 1.5, "b": float("inf")})
        self.assertEqual([("a", 1.5), ("b", float("inf"))], self.redis.zrange("scores", 0, -1, withscores=True))
        self.redis.geoadd("places", (0, 0, "origin", 0, 1, "north"))
        self.assertAlmostEqual(111.2, self.redis.geodist("places", "origin", "north", "km"), places=1)

    def test_reports_are_parsed(self):
        self.redis.set("key", "value", ex=600)
        info = self.redis.info("all")
        self.assertEqual(("master", 1, 1), (info["role"], info["db0"]["keys"], info["db0"]["expires"]))
        self.assertIn(str(self.redis.client_id()), [client["id"] for client in self.redis.client_list()])
        self.assertEqual(1, self.redis.memory_stats()["keys.count"])
        self.assertEqual({"maxmemory-policy": "noeviction"}, self.redis.config_get("maxmemory-policy"))
        self.assertEqual(2, self.redis.command()["get"]["arity"])

    def test_a_pipeline_keeps_its_order_and_a_scan_finds_its_keys(self):
        pipeline = self.redis.pipeline(transaction=False)
        for i in range(1_000):
            pipeline.incrby(f"item:{i}", i)
        self.assertEqual(list(range(1_000)), pipeline.execute())
        self.assertEqual({f"item:{i}" for i in range(1_000)}, set(self.redis.scan_iter("item:*", count=100)))

    def test_watched_transactions_lose_no_update(self):
        def add_one(pipeline):
            count = int(pipeline.get("count") or 0)
            pipeline.multi()
            pipeline.set("count", count + 1)

        with ThreadPoolExecutor(4) as threads:
            results = list(threads.map(lambda _: self.redis.transaction(add_one, "count"), range(100)))
        self.assertEqual(([[True]] * 100, "100"), (results, self.redis.get("count")))

    def test_a_subscriber_gets_messages(self):
        with self.redis.pubsub() as subscriber:
            subscriber.subscribe("news")
            subscriber.psubscribe("n*")
            heard = subscriber.listen()
            self.assertEqual(["subscribe", "psubscribe"], [next(heard)["type"] for _ in range(2)])
            self.assertEqual(2, self.redis.publish("news", "hello"))
            messages = [next(heard), next(heard)]
        self.assertEqual([(None, "hello"), ("n*", "hello")], [(m["pattern"], m["data"]) for m in messages])

    def test_scripts_and_the_lock_that_is_made_of_them_work(self):
        add_twice = self.redis.register_script("return redis.call('INCRBY', KEYS[1], 2 * ARGV[1])")
        self.assertEqual(42, add_twice(keys=["sum"], args=[21]))
        rival = self.redis.lock("lock", blocking_timeout=0)
        with self.redis.lock("lock", timeout=60) as lock:
            self.assertFalse(rival.acquire())
            lock.extend(600)
            self.assertGreater(self.redis.ttl("lock"), 600)
        self.assertTrue(rival.acquire())

    def test_a_consumer_waits_for_an_entry_of_a_stream(self):
        self.redis.xgroup_create("stream", "group", mkstream=True)
        with ThreadPoolExecutor(1) as thread:
            reading = thread.submit(self.redis.xreadgroup, "group", "me", {"stream": ">"}, block=0)
            until(lambda: self.redis.info("clients")["blocked_clients"] == 1)
            entry = self.redis.xadd("stream", {"text": "hello"})
        self.assertEqual([["stream", [(entry, {"text": "hello"})]]], reading.result())
        self.assertEqual([{"name": "me", "pending": 1}], self.redis.xpending("stream", "group")["consumers"])
        self.assertEqual(1, self.redis.xack("stream", "group", entry))

    def test_the_cluster_client_spreads_keys_over_the_nodes(self):
        with redis.RedisCluster(**CLUSTER_NODE, decode_responses=True) as cluster:
            values = {f"redis-py:{i}": str(i) for i in range(100)}
            cluster.mset_nonatomic(values)
            self.assertEqual(list(values.values()), cluster.mget_nonatomic(list(values)))
            self.assertEqual("7", cluster.eval("return redis.call('GET', KEYS[1])", 1, "redis-py:7"))
            cluster.zadd("{redis-py}scores", {"a": 1})
            self.assertEqual(1, cluster.zunionstore("{redis-py}copy", ["{redis-py}scores"]))
            self.assertEqual(3, len(cluster.get_primaries()))


class AsyncioTest(unittest.IsolatedAsyncioTestCase):
    async def test_a_transaction_is_awaited(self):
        async with redis.asyncio.Redis(**SERVER) as client:
            replies = await client.pipeline().set("async", 1).incr("async").blpop("empty").execute()
        self.assertEqual([True, 2, None], replies)
