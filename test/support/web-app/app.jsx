// A small React application with all that makes pages hard to drive.
import { useEffect, useRef, useState } from 'react';
import { createRoot } from 'react-dom/client';

const post = (url, body) => fetch(url, { method: 'POST', body });

function SignIn({ onDone }) {
  const [user, setUser] = useState('');
  const [password, setPassword] = useState('');
  const [isShown, setShown] = useState(false);
  const [problem, setProblem] = useState('');
  useEffect(() => console.log('form', JSON.stringify({ user, password })), [user, password]);
  async function submit(event) {
    event.preventDefault();
    // As careless applications do.
    console.log('signing in with', password);
    localStorage.draft = JSON.stringify({ password });
    localStorage.basic = btoa(`${user}:${password}`);
    const { ok } = await post(`/login?${new URLSearchParams({ user, password })}`);
    if (ok) onDone(user);
    else setProblem('Wrong password');
  }
  return (
    <form className="card" onSubmit={submit}>
      <h2>Sign in</h2>
      <p>Use your account to see your orders.</p>
      <label>
        User <input value={user} onChange={({ target }) => setUser(target.value)} />
      </label>
      <label>
        Password{' '}
        <input
          id="secret"
          type={isShown ? 'text' : 'password'}
          value={password}
          onChange={({ target }) => setPassword(target.value)}
        />
      </label>
      <button className="main">Continue</button>{' '}
      <button type="button" onClick={() => setShown(!isShown)}>
        Show
      </button>
      <p role="alert">{problem}</p>
    </form>
  );
}

function Order() {
  const [result, setResult] = useState('');
  async function submit(event) {
    event.preventDefault();
    const body = JSON.stringify(Object.fromEntries(new FormData(event.target)));
    setResult('Sending…');
    setResult(await (await post('/order', body)).text());
  }
  const upload = async ({ target: { files } }) =>
    setResult(`Got ${files[0].name} (${files[0].type}): ${await files[0].text()}`);
  const picker = useRef();
  return (
    <form className="card" onSubmit={submit}>
      <h2>New order</h2>
      <label>
        Item <input name="item" placeholder="What do you need?" />
      </label>
      <label>
        Size{' '}
        <select name="size">
          <option value="s">Small</option>
          <option value="l">Large</option>
        </select>
      </label>
      <label>
        <input name="gift" type="checkbox" /> Gift wrap
      </label>
      <input ref={picker} type="file" aria-label="Attachment" hidden onChange={upload} />
      <button className="main">Place order</button>{' '}
      <button type="button" onClick={() => picker.current.click()}>
        Attach
      </button>
      <p role="status">{result}</p>
    </form>
  );
}

function Extras() {
  const [said, setSaid] = useState('');
  const [rows, setRows] = useState(['Apples', 'Pears', 'Plums']);
  useEffect(() => void addEventListener('message', ({ data }) => setSaid(data)), []);
  return (
    <div className="card">
      <h2>Extras</h2>
      <p>
        Read the <a href="/about">terms</a> or get the <a href="/report.csv">report</a>. Nothing here is sent to anyone,
        and all of it is forgotten when you leave.
      </p>
      <button onClick={() => open('/popup', 'pay', 'width=500,height=400')}>Pay</button>{' '}
      <button onClick={() => setSaid(`Confirmed: ${confirm('Empty the basket?')}`)}>Empty</button>{' '}
      <button onClick={() => setSaid(`Named: ${prompt('Its name?')}`)}>Rename</button> <star-rating />
      <p role="status">{said}</p>
      <ul>
        {rows.map((row, at) => (
          <li key={at}>
            {row} <button onClick={() => setRows(rows.toSpliced(at, 1))}>Remove</button>
          </li>
        ))}
      </ul>
      <iframe title="Coupon" src={`//127.0.0.1:${location.port}/frame`} height="60" />
    </div>
  );
}

function App() {
  const [user, setUser] = useState(document.body.dataset.user);
  return (
    <>
      <header>
        <h1>Corner Shop</h1>
        {user && <span>Signed in as {user}</span>}
      </header>
      <main>
        {user ? (
          <>
            <Order />
            <Extras />
            <div className="card" id="stock">
              {Array.from({ length: 1000 }, (_, at) => (
                <div key={at}>
                  <a href={`#${at + 1}`}>Part {at + 1}</a>
                </div>
              ))}
            </div>
          </>
        ) : (
          <SignIn onDone={setUser} />
        )}
      </main>
    </>
  );
}

customElements.define(
  'star-rating',
  class extends HTMLElement {
    connectedCallback() {
      const root = this.attachShadow({ mode: 'closed' });
      root.innerHTML = '<button id="star">Star</button> <span></span>';
      root.firstChild.onclick = () => (root.lastChild.textContent = 'Starred');
    }
  },
);

createRoot(document.getElementById('root')).render(<App />);
