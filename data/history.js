// A result page adds its run to the address on arrival. That completes the step in the history; it is no further one.
history.plainPush ??= history.pushState;
history.pushState = (state, title, address) => {
  const next = new URL(address, location);
  const isArrival = next.pathname == location.pathname && !location.search && next.searchParams.has("run");
  (isArrival ? history.replaceState : history.plainPush).call(history, state, title, address);
};
