// Puts chdb, which is ClickHouse as a library, behind the part of ClickHouse's HTTP interface that Assay uses.
// Arguments: the folder into which chdb is installed, and the port.
const http = require('node:http');
const path = require('node:path');

const [home, port] = process.argv.slice(2);
const session = new (require(path.join(home, 'node_modules', 'chdb')).Session)(path.resolve('data'));
const ownParameters = ['database', 'default_format', 'wait_end_of_query'];

function run(query, parameters) {
  const settings = [...parameters].filter(([name]) => !ownParameters.includes(name)).map(([name, value]) => `${name} = '${value}'`);
  // The session outlasts the request, so a setting goes with the query alone. The parser needs its limit sooner.
  session.query(`USE "${parameters.get('database') ?? 'default'}"; SET max_query_size = ${parameters.get('max_query_size') ?? 262144}`);
  return session.query(settings.length > 0 ? `${query} SETTINGS ${settings.join(', ')}` : query, 'TabSeparated');
}

// Idle connections stay open, since closing one can cut off a request that has just been sent on it.
http.createServer({ keepAliveTimeout: 0 }, (request, response) => {
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk)).on('end', () => {
    try {
      response.end(run(Buffer.concat(chunks).toString(), new URL(request.url, 'http://127.0.0.1').searchParams));
    } catch (error) {
      response.writeHead(500, { 'X-ClickHouse-Exception-Code': error.clickhouseCode ?? 1 }).end(error.message);
    }
  });
}).listen(Number(port), '127.0.0.1');
