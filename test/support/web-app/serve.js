// Serves app.jsx on loopback, with a sign-in by session cookie, and some pages that misbehave.
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { buildSync } from 'esbuild';

export const PASSWORD = 'c0rrect h&rse';

const STYLE = `body{margin:0;font:16px/1.5 sans-serif;background:#f3f4f7;color:#1c2230}
header{display:flex;justify-content:space-between;align-items:center;padding:8px 24px;background:#24408e;color:#fff}
h1{margin:0;font-size:22px}h2{margin:0 0 8px}main{display:flex;flex-wrap:wrap;gap:16px;padding:16px}
.card{width:340px;padding:16px;background:#fff;border-radius:8px}label{display:block;margin:12px 0}
input,select,button{font:inherit}.main{background:#1a7f4b;color:#fff;border:0;padding:4px 16px}
#stock{height:200px;overflow:auto}iframe{border:1px solid #ccc}`;

const PAGES = {
  '/about': '<title>Terms</title><h1>Terms</h1><p>Be kind.',
  '/popup': `<title>Payment</title><button onclick="opener.postMessage('Paid');window.close()">Approve</button>`,
  '/frame': `<input aria-label="Code" size=8> <button onclick="this.after(' Applied '+this.previousElementSibling.value)">Apply</button>`,
  '/loop':
    '<title>Loop</title><button onclick="for(;;);">Once</button><button onclick="setInterval(()=>{for(;;);})">Always</button>',
  '/huge': `<title>Huge</title>${'<section><b>a</b><i>b</i><a href="#">link</a><span>word</span></section>'.repeat(20_000)}<p>The very end`,
  '/escapes': `<body><script>const bad='x\\x1b]0;owned\\x07\\x1b[2J\\x9b31my';document.title=bad;console.log(bad);localStorage[bad]=bad;
    for(const tag of['h1','button','p'])document.body.appendChild(document.createElement(tag)).textContent=bad</script>`,
  // Lists that are not marked up as such, and that give a deleted row's elements to the next, as React does.
  '/rows': `<body><a href="mailto:a@localhost">Mail</a><input type=date><script>for(const row of['<div><h3></h3><div><button>Delete</button></div></div><hr>','<h3></h3><button>Drop</button>']){
    const list=document.body.appendChild(document.createElement('div'));list.innerHTML=row.repeat(3);let first=0;
    (list.onclick=()=>{first++;list.querySelectorAll('h3').forEach((name,at)=>name.textContent='User '+(first+at))})()}</script>`,
  '/moving':
    '<title>Moving</title><h1 id=n>0</h1><script>setInterval(()=>{n.textContent++;document.body.style.background=`hsl(${n.textContent*7} 70% 80%)`},30)</script>',
};

let script;
const bundle = () =>
  (script ??= buildSync({
    entryPoints: [path.join(import.meta.dirname, 'app.jsx')],
    bundle: true,
    write: false,
    jsx: 'automatic',
    define: { 'process.env.NODE_ENV': '"production"' },
  }).outputFiles[0].text);

export async function serveWebApp() {
  const orders = [];
  const server = http.createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    const send = (status, body, headers) =>
      response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(body);
    const user = /session=(\w+)/.exec(request.headers.cookie)?.[1] ?? '';
    if (pathname === '/hang') return;
    if (pathname === '/app.js') return send(200, bundle(), { 'content-type': 'text/javascript' });
    if (pathname === '/to') return send(302, '', { location: searchParams.get('url') });
    if (pathname === '/report.csv')
      return send(200, 'a,b\n', { 'content-disposition': 'attachment', 'content-type': 'text/csv' });
    if (pathname === '/endless.csv')
      return response.writeHead(200, { 'content-disposition': 'attachment' }).write('a,b\n'.repeat(1000));
    if (pathname === '/login') {
      const isRight = searchParams.get('password') === PASSWORD;
      return isRight ? send(200, '', { 'set-cookie': `session=${searchParams.get('user')}; HttpOnly` }) : send(401, '');
    }
    if (pathname === '/order') {
      orders.push({ user, ...JSON.parse(await text(request)) });
      return setTimeout(send, 200, 200, `Order ${orders.length} is placed`);
    }
    const app = `<title>Corner Shop</title><style>${STYLE}</style><body data-user="${user}"><div id="root"></div><script src="/app.js"></script>`;
    const page = pathname === '/' ? app : PAGES[pathname];
    return send(page ? 200 : 404, `<!doctype html>${page ?? 'Not here'}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => void server.close().closeAllConnections();
  return { url: `http://localhost:${server.address().port}`, port: server.address().port, orders, close };
}
