// Streamlit records some changes of page as two steps of the history. Each of these makes them one again.
history.plainPush ??= history.pushState;
history.pushState = (state, title, address) => {
  const next = new URL(address, location), isSamePage = next.pathname == location.pathname;
  // A result page adds its run to the address on arrival.
  const isArrival = isSamePage && !location.search && next.searchParams.has("run");
  // A button that leads to another page first empties this one's address.
  const isDeparture = !isSamePage && performance.now() - history.emptiedAt < 1500;
  history.emptiedAt = isSamePage && !next.search ? performance.now() : undefined;
  (isArrival || isDeparture ? history.replaceState : history.plainPush).call(history, state, title, address);
};
