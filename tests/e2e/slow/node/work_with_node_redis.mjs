import { createClient, WatchError } from 'redis';

const redis = await createClient({ socket: { path: process.argv[2] }, database: 1 }).connect();
const claim = () => redis.set('k', 'a', { condition: 'NX', expiration: { type: 'EX', value: 3600 } });
const seen = {
  claims: [await claim(), await claim()],
  pipeline: await Promise.all([redis.incr('n'), redis.incrBy('n', 9), redis.get('k')]),
  transaction: await redis.multi().incr('n').expire('n', 3600).exec(),
  limit: await redis.sendCommand(['HIT.LIMIT', 'limit', '3', '1h']),
  scanned: 0,
};
await redis.watch('n');
await redis.incr('n');
seen.aborted = await redis.multi().incr('n').exec().catch((error) => error) instanceof WatchError;
await redis.mSet(Array.from({ length: 95 }, (_, i) => [`page:${i}`, 'x']));
for await (const keys of redis.scanIterator({ MATCH: 'page:*' })) seen.scanned += keys.length;
await redis.close();
console.log(JSON.stringify(seen));
