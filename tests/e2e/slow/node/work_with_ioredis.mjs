import Redis from 'ioredis';

const redis = new Redis({ path: process.argv[2], db: 1 });
const claim = () => redis.set('k', 'a', 'EX', 3600, 'NX');
const results = async (batch) => (await batch.exec()).map(([error, result]) => error ?? result);
const seen = {
  claims: [await claim(), await claim()],
  pipeline: await results(redis.pipeline().incr('n').incrby('n', 9).get('k')),
  transaction: await results(redis.multi().incr('n').expire('n', 3600)),
  limit: await redis.call('HIT.LIMIT', 'limit', 3, '1h'),
  scanned: 0,
};
await redis.watch('n');
await redis.incr('n');
seen.aborted = await redis.multi().incr('n').exec() === null;
await redis.mset(Array.from({ length: 95 }, (_, i) => [`page:${i}`, 'x']).flat());
for await (const keys of redis.scanStream({ match: 'page:*' })) seen.scanned += keys.length;
await redis.quit();
console.log(JSON.stringify(seen));
