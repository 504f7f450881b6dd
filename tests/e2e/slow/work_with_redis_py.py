import json
import sys

import redis
from redis.maint_notifications import MaintNotificationsConfig

# With these notifications on, protocol 3 raises for want of a host name on any Unix socket.
with redis.from_url(f"unix://{sys.argv[1]}", db=1, protocol=3, decode_responses=True,
                    maint_notifications_config=MaintNotificationsConfig(enabled=False)) as client:
    seen = {
        "claims": [client.set("k", "a", ex=3600, nx=True) and "OK" for _ in range(2)],
        "pipeline": client.pipeline(transaction=False).incr("n").incr("n", 9).get("k").execute(),
        "transaction": client.pipeline().incr("n").expire("n", 3600).execute(),
        "limit": client.execute_command("HIT.LIMIT", "limit", 3, "1h"),
    }
    with client.pipeline() as transaction:
        transaction.watch("n")
        client.incr("n")
        transaction.multi()
        try:
            transaction.incr("n").execute()
        except redis.WatchError:
            seen["aborted"] = True
    client.mset({f"page:{i}": "x" for i in range(95)})
    seen["scanned"] = len(list(client.scan_iter("page:*")))
print(json.dumps(seen))
