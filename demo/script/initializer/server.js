import { createServer } from 'node:http';
import { bundle, loadFeatures } from './core/features.js';
import { dispatch, route } from './core/router.js';

await loadFeatures();
route('GET /style.css', () => bundle('style.css', 'text/css'));
route('GET /browser.js', () => bundle('browser.js', 'text/javascript'));

const server = createServer(dispatch).listen(Number(process.env.PORT), '127.0.0.1', () => {
  console.log(`Nightstand is at http://127.0.0.1:${server.address().port}`);
});
