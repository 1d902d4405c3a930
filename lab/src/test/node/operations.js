'use strict';
// Every operation of Basho's Node.js client that Rondel serves.
const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const { RiakObject } = require('basho-riak-client').Commands.KV;
const { connect, newBucket, newKey, texts, MapOperation } = require('./client');

const QUORUM = 4294967293;

/** The client rejects with the error reply's text, or with an Error that holds it. */
const refused = (request, text) => assert.rejects(request, (error) => String(error).includes(text));

/** Each request goes to the next node, which may learn of new properties a moment after they are acknowledged. */
async function eventually(fetch, isRight) {
  for (;;) {
    const reply = await fetch();
    if (isRight(reply)) return reply;
    await sleep(20);
  }
}

const operations = {
  async 'pings and reads server info'(riak) {
    assert.equal(await riak.ping(), true);
    const info = await riak.fetchServerInfo();
    assert.match(info.node, /^dev\d@/);
    assert.match(info.server_version, /^\d+\.\d+\.\d+$/);
  },

  async 'keeps a value with its metadata'(riak) {
    const key = newKey('plain');
    assert.equal((await riak.fetchValue(key)).isNotFound, true);
    const value = new RiakObject()
      .setValue({ name: 'Ann' })
      .setUserMeta([{ key: 'colour', value: 'green' }])
      .setLinks([{ bucket: 'people', key: 'bob', tag: 'friend' }])
      .addToIndex('age_int', 42);
    await riak.storeValue({ ...key, value });

    const [found] = (await riak.fetchValue({ ...key, convertToJs: true })).values;
    assert.deepEqual(found.value, { name: 'Ann' });
    assert.equal(found.contentType, 'application/json');
    assert.deepEqual(found.getUserMeta(), [{ key: 'colour', value: 'green' }]);
    assert.deepEqual(found.getLinks(), [{ bucket: 'people', key: 'bob', tag: 'friend' }]);
    assert.deepEqual(found.getIndex('age_int').map(Number), [42]);
  },

  async 'queries indexes in pages, and lists keys and buckets'(riak) {
    const bucket = { ...newBucket('plain'), stream: false };
    const names = ['ann', 'bob', 'cy'];
    for (const [rank, key] of names.entries()) {
      const value = new RiakObject().setValue(key).addToIndex('rank_int', 1 - rank);
      await riak.storeValue({ bucketType: bucket.bucketType, bucket: bucket.bucket, key, value });
    }
    // A query asks one replica, which the last write may reach a moment after it is acknowledged.
    const count = (length) => (reply) => reply.values.length === length;
    const ranks = { ...bucket, indexName: 'rank_int', rangeStart: -5, rangeEnd: 5, returnKeyAndIndex: true };
    const all = await eventually(() => riak.secondaryIndexQuery(ranks), count(3));
    assert.deepEqual(all.values.map((hit) => `${hit.indexKey}${hit.objectKey}`), ['-1cy', '0bob', '1ann']);
    const page = await riak.secondaryIndexQuery({ ...ranks, rangeStart: 0, maxResults: 1 });
    const rest = await riak.secondaryIndexQuery({ ...ranks, continuation: page.continuation });
    assert.deepEqual([...page.values, ...rest.values], all.values.slice(1));

    const listed = await eventually(() => riak.listKeys(bucket), (reply) => reply.keys.length === 3);
    assert.deepEqual(listed.keys, names);
    const { buckets } = await riak.listBuckets({ bucketType: 'plain', stream: false });
    assert.ok(buckets.includes(bucket.bucket));
  },

  async 'keeps concurrent writes as siblings until one covers them'(riak) {
    const key = newKey('plain');
    await riak.storeValue({ ...key, value: 'a' });
    await riak.storeValue({ ...key, value: 'b' });
    const siblings = await riak.fetchValue(key);
    assert.deepEqual(texts(siblings), ['a', 'b']);

    const resolved = await riak.storeValue({ ...key, value: 'ab', vclock: siblings.vclock, returnBody: true });
    assert.deepEqual(texts(resolved), ['ab']);
  },

  async 'generates a key in an untyped bucket'(riak) {
    const bucket = newBucket('default');
    const { generatedKey } = await riak.storeValue({ ...bucket, value: 'v' });
    assert.deepEqual(texts(await riak.fetchValue({ ...bucket, key: generatedKey })), ['v']);
  },

  async 'answers head and unchanged reads'(riak) {
    const key = newKey('plain');
    await riak.storeValue({ ...key, value: 'v' });
    const head = await riak.fetchValue({ ...key, headOnly: true });
    assert.deepEqual(texts(head), ['']);
    assert.equal((await riak.fetchValue({ ...key, ifModified: head.vclock })).isUnchanged, true);
  },

  async 'refuses writes whose condition fails'(riak) {
    const key = newKey('plain');
    const { vclock } = await riak.storeValue({ ...key, value: 'first', ifNoneMatch: true, returnHead: true });
    await riak.storeValue({ ...key, value: 'second', vclock, ifNotModified: true });

    await refused(riak.storeValue({ ...key, value: 'late', vclock, ifNotModified: true }), 'modified');
    await refused(riak.storeValue({ ...key, value: 'late', ifNoneMatch: true }), 'match_found');
    assert.deepEqual(texts(await riak.fetchValue(key)), ['second']);
  },

  async 'deletes'(riak) {
    const key = newKey('plain');
    await riak.storeValue({ ...key, value: 'v' });
    await riak.deleteValue(key);

    assert.equal((await riak.fetchValue(key)).isNotFound, true);
    assert.equal((await riak.fetchValue({ ...key, returnDeletedVClock: true })).values[0].isTombstone, true);
  },

  async 'takes quorum options'(riak) {
    const key = newKey('plain');
    await riak.storeValue({ ...key, value: 'v', w: QUORUM, dw: 2, pw: 2, timeout: 30_000 });
    assert.deepEqual(texts(await riak.fetchValue({ ...key, r: 2, pr: 2, notFoundOk: true, useBasicQuorum: true })), ['v']);
    await refused(riak.fetchValue({ ...key, r: 4 }), '{n_val_violation,3}');
  },

  async 'reads a preference list'(riak) {
    const { preflist } = await riak.fetchPreflist(newKey('plain'));
    assert.ok(new Set(preflist.filter((entry) => entry.primary).map((entry) => entry.node)).size >= 2);
  },

  async 'sets and resets bucket properties'(riak) {
    const bucket = newBucket('plain');
    await riak.storeBucketProps({ ...bucket, allowMult: false, r: 1 });
    assert.equal((await eventually(() => riak.fetchBucketProps(bucket), (props) => !props.allowMult)).r, 1);

    await riak.resetBucketProps(bucket);
    assert.equal((await eventually(() => riak.fetchBucketProps(bucket), (props) => props.allowMult)).r, QUORUM);
  },

  async 'sets type properties'(riak) {
    const type = { bucketType: 'gsets' };
    const oldVClock = (await riak.fetchBucketTypeProps(type)).oldVClock + 1;
    await riak.storeBucketTypeProps({ ...type, oldVClock });

    const props = await eventually(() => riak.fetchBucketTypeProps(type), (now) => now.oldVClock === oldVClock);
    assert.equal(props.dataType, 'gset');
  },

  async 'counts'(riak) {
    const bucket = newBucket('counters');
    const created = await riak.updateCounter({ ...bucket, increment: 10, returnBody: false });
    const key = { ...bucket, key: created.generatedKey };
    await riak.updateCounter({ ...key, increment: -13 });

    assert.equal((await riak.fetchCounter(key)).counterValue, -3);
    assert.equal((await riak.fetchCounter(newKey('counters'))).isNotFound, true);
  },

  async 'removes from a set only what its context saw'(riak) {
    const key = newKey('sets');
    const { context } = await riak.updateSet({ ...key, additions: ['a', 'b', 'c'] });
    await riak.updateSet({ ...key, additions: ['b'] });
    await riak.updateSet({ ...key, removals: ['a', 'b'], context });

    assert.deepEqual((await riak.fetchSet(key)).values, ['b', 'c']);
  },

  async 'keeps every kind of field in a nested map'(riak) {
    const key = newKey('maps');
    const fields = new MapOperation().incrementCounter('visits', 3).setRegister('name', 'Ann').setFlag('admin', true);
    fields.addToSet('tags', 'x').addToSet('tags', 'y').map('home').setRegister('city', 'Oslo');
    const { context } = await riak.updateMap({ ...key, op: fields });
    const op = new MapOperation().removeRegister('name').setFlag('admin', false).removeFromSet('tags', 'x');
    await riak.updateMap({ ...key, op, context });

    const { map } = await riak.fetchMap(key);
    assert.deepEqual(
      [map.counters, map.registers, map.flags, map.sets, map.maps.home.registers.city.toString()],
      [{ visits: 3 }, {}, { admin: false }, { tags: ['y'] }, 'Oslo'],
    );
  },

  async 'estimates distinct members'(riak) {
    const key = newKey('hlls');
    await riak.updateHll({ ...key, additions: ['a', 'b', 'c'] });
    await riak.updateHll({ ...key, additions: ['c', 'd'] });

    assert.equal((await riak.fetchHll(key)).cardinality, 4);
  },
};

async function main() {
  const riak = await connect();
  for (const [name, operation] of Object.entries(operations)) {
    console.log(name);
    await operation(riak);
  }
  console.log('every operation works');
  // Even a stopped client goes on checking a node that is down, which would keep this process alive.
  process.exit(0);
}

main();
