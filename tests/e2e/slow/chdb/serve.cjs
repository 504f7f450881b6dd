// As much of ClickHouse's HTTP interface as hit-fleet uses, in front of the embedded engine. Every
// statement and setting reaches the engine as it came. Prints its port.

const { writeFileSync } = require('node:fs');
const { createServer } = require('node:http');
const { resolve } = require('node:path');
const { Session } = require('chdb');

const session = new Session(resolve('data'), {
  connectionArgs: [`--config-file=${resolve('config.xml')}`],
});
const rowsFile = resolve('rows.bin');

// For JSON without rows, the embedded build writes the totals before the opening.
function inOrder(text) {
  return text.replace(/^(\s*\],\s*"totals": \[.*?\])(\{.*?"data":\s*\[)/s, '$2$1');
}

function answer(parameters, body) {
  for (const [name, value] of parameters) {
    if (name !== 'query' && name !== 'wait_end_of_query') session.query(`SET ${name} = ${value}`);
  }
  if (!parameters.has('query')) return inOrder(session.query(body.toString(), 'TabSeparated'));
  writeFileSync(rowsFile, body);
  const insert = parameters.get('query');
  return session.query(insert.replace(' FORMAT', ` FROM INFILE '${rowsFile}' FORMAT`));
}

const server = createServer(async (request, response) => {
  const body = Buffer.concat(await request.toArray());
  try {
    response.end(answer(new URL(request.url, 'http://localhost').searchParams, body));
  } catch (error) {
    response.writeHead(500).end(error.message.replace('Query failed: ', ''));
  }
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
