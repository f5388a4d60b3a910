// Keeps one user's to-dos in a local SQLite file, and prints them whenever they change.
import { PowerSyncDatabase, Schema, Table, column } from '@powersync/node';

const [endpoint, token] = process.argv.slice(2);
if (!token) {
  console.error('Usage: npm start URL TOKEN');
  process.exit(2);
}

// Every table also has a text column `id`.
const schema = new Schema({
  lists: new Table({ name: column.text }),
  todos: new Table({ list_id: column.text, title: column.text, done: column.integer }),
});

const db = new PowerSyncDatabase({
  schema,
  database: { dbFilename: 'todos.db', implementation: { type: 'node:sqlite' } },
});

await db.connect({
  // A real app asks its backend for a fresh token here.
  fetchCredentials: async () => ({ endpoint, token }),
  // A real app sends db.getNextCrudTransaction() to its backend here. This one never writes.
  uploadData: async () => {},
});

const query = 'SELECT name, title, done FROM todos JOIN lists ON lists.id = list_id ORDER BY name, title';
db.query({ sql: query })
  .watch()
  .registerListener({
    onData(todos) {
      console.log(`\n${todos.length} to-dos`);
      todos.forEach(({ name, title, done }) => console.log(`[${done ? 'x' : ' '}] ${name}: ${title}`));
    },
  });
