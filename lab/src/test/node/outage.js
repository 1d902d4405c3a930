'use strict';
// Writes and reads until standard input closes, then checks all of it. Any failed request ends it with an error.
const assert = require('node:assert/strict');
const { connect, newBucket, newKey, texts, MapOperation } = require('./client');

async function main() {
  let stop = false;
  process.stdin.on('end', () => (stop = true)).resume();
  const riak = await connect();
  const [objects, counter, set, map] = [newBucket('plain'), newKey('counters'), newKey('sets'), newKey('maps')];

  let rounds = 0;
  while (!stop) {
    const name = String(rounds++);
    await riak.storeValue({ ...objects, key: name, value: name });
    await riak.updateCounter({ ...counter, increment: 1, returnBody: false });
    await riak.updateSet({ ...set, additions: [name], returnBody: false });
    await riak.updateMap({ ...map, op: new MapOperation().setRegister(name, name), returnBody: false });
    assert.equal(texts(await riak.fetchValue({ ...objects, key: name }))[0], name);
    console.log('round', rounds);
  }

  assert.equal((await riak.fetchSet(set)).values.length, rounds);
  assert.equal(Object.keys((await riak.fetchMap(map)).map.registers).length, rounds);
  // The client resends the one increment that the killed node may have applied without answering.
  const { counterValue } = await riak.fetchCounter(counter);
  assert.ok(counterValue === rounds || counterValue === rounds + 1, `${counterValue} after ${rounds} increments`);
  console.log('all acknowledged writes are readable');
  process.exit(0);
}

main();
