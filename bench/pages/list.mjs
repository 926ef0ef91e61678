// A React application in which each click rewrites every row, in a transition. The tally moves once that is rendered.
import { createElement as h, startTransition, useLayoutEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

function Row({ number, round }) {
  return h(
    'li',
    { style: { display: 'flex', gap: 12 } },
    h('input', { type: 'checkbox', 'aria-label': `Select order ${number}` }),
    h('a', { href: `/order/${number}` }, `Order ${number}`),
    h('span', null, `${(number * 31 + round * 7) % 997}.50 EUR`),
    h('button', { onClick: () => {} }, 'Edit'),
  );
}

function List() {
  const [round, setRound] = useState(0);
  useLayoutEffect(() => {
    document.getElementById('add').onclick = () => startTransition(() => setRound(round + 1));
    if (round > 0) globalThis.count();
  }, [round]);
  return h(
    'ul',
    null,
    Array.from({ length: 2000 }, (_, number) => h(Row, { key: number, number, round })),
  );
}

createRoot(document.getElementById('root')).render(h(List));
