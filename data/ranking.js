// Shows the table and reports a click at once. st.dataframe waits 150 ms before it reports a selection.
export default function ({ parentElement, data, setTriggerValue }) {
  const holder = parentElement.querySelector(".ranking"), frame = () => holder.querySelector("section");
  const { scrollTop = 0, scrollLeft = 0 } = frame() ?? {}, focused = parentElement.activeElement?.id;
  holder.innerHTML = data.html;
  frame().scrollTo(scrollLeft, scrollTop);
  for (const row of holder.querySelectorAll("[data-key]")) row.onclick = () => setTriggerValue("click", row.dataset.key);
  for (const heading of holder.querySelectorAll("th button")) heading.onclick = () => setTriggerValue("sort", heading.value);
  if (focused) parentElement.getElementById(focused)?.focus({ preventScroll: true });
  // A choice made in the drawing may lie beyond the rows in sight.
  const chosen = holder.querySelector("[aria-pressed=true]")?.closest("tr"), { clientHeight } = frame();
  if (chosen && (chosen.offsetTop < scrollTop || chosen.offsetTop + chosen.offsetHeight > scrollTop + clientHeight))
    frame().scrollTop = chosen.offsetTop - clientHeight / 2;
}
