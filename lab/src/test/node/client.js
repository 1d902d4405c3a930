'use strict';
const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const { promisify } = require('node:util');
const Riak = require('basho-riak-client');

// The tests provoke errors, which the client would log.
require('winston').level = 'silent';

const { CRDT } = Riak.Commands;

/** Basho's client with its defaults, for the nodes named on the command line. Its methods return promises. */
async function connect() {
  const client = new Riak.Client(process.argv[2].split(','));
  // The client's own callback reports a node that is down as an error, and comes before the others have connected.
  await Promise.all(client.getRiakCluster().nodes.map((node) => once(node, 'stateChange')));
  const riak = {};
  for (const name of Object.keys(Riak.Client.prototype)) riak[name] = promisify(client[name]).bind(client);
  // The client has these commands, but no methods for them.
  riak.updateHll = promisify((options, done) => client.execute(new CRDT.UpdateHll(options, done)));
  riak.fetchHll = promisify((options, done) => client.execute(new CRDT.FetchHll(options, done)));
  return riak;
}

const newBucket = (bucketType) => ({ bucketType, bucket: randomUUID() });
const newKey = (bucketType) => ({ ...newBucket(bucketType), key: 'key' });
const texts = (reply) => reply.values.map((sibling) => sibling.value.toString()).sort();

module.exports = { connect, newBucket, newKey, texts, MapOperation: CRDT.UpdateMap.MapOperation };
