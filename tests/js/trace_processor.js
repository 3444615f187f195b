// Loads a trace into Perfetto's trace processor, as its web interface does, and prints each query's rows as JSON.
//
//   node trace_processor.js ENGINE_FOLDER TRACE QUERY...
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { runInNewContext } = require("node:vm");

const [engine, trace, ...queries] = process.argv.slice(2);
const APPEND = 1, FINALIZE = 2, QUERY = 3;

const varint = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))]);
const nested = (field, bytes) => Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(bytes.length)]), bytes]);

// A message's strings and submessages, by field. Its numbers are of no use here.
function fieldsOf(bytes) {
  const fields = {};
  let at = 0;
  const number = (byte = bytes[at++]) => (byte < 128 ? byte : byte - 128 + 128 * number());
  while (at < bytes.length) {
    const tag = number(), length = tag % 8 === 1 ? 8 : number();
    if (tag % 8) (fields[tag >> 3] ??= []).push(bytes.subarray(at, (at += length)));
  }
  return fields;
}

// The engine expects to be a web worker.
const worker = {
  console: { log() {}, warn() {}, error: console.error },
  WorkerGlobalScope: class {},
  location: { href: "http://localhost/" },
  XMLHttpRequest: class {
    open(_, name) { this.response = readFileSync(join(engine, name)); }
    send() {}
  },
  Uint8Array, URL, TextDecoder, performance, setTimeout, crypto: require("node:crypto").webcrypto,
};
worker.self = worker;
runInNewContext(readFileSync(join(engine, "engine_bundle.js"), "utf8"), worker);

const replies = [];
const port = { postMessage: (bytes) => replies.push(Buffer.from(bytes)) };
worker.onmessage({ data: port });

function call(method, argument = Buffer.alloc(0)) {
  port.onmessage({ data: nested(1, Buffer.concat([Buffer.from([2 * 8, method]), argument])) });
  return fieldsOf(Buffer.concat(replies.splice(0)))[1].map(fieldsOf);
}

// The rows come back as one JSON text, which spares decoding each type of cell.
function rows(query) {
  const run = (sql) => {
    const result = fieldsOf(call(QUERY, nested(103, nested(1, Buffer.from(sql))))[0][203][0]);
    if (result[2]) throw new Error(`${result[2]}`);
    return result;
  };
  const columns = run(query)[1].map((name) => `"${name}"`);
  const result = run(`select json_group_array(json_array(${columns})) from (${query})`);
  return JSON.parse(`${fieldsOf(result[3][0])[5][0]}`.slice(0, -1));
}

setImmediate(() => {
  for (const [reply] of [call(APPEND, nested(101, readFileSync(trace))), call(FINALIZE)]) {
    const status = fieldsOf((reply[201] ?? reply[212])?.[0] ?? []);
    const error = reply[201] ? status[2] : status[1];
    if (error) throw new Error(`${error}`);
  }
  console.log(JSON.stringify(queries.map(rows)));
});
