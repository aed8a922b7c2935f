// A table of text fields. st.data_editor reports a cell late, so that a click on a button could overtake it.
// The fields are built once and hold the typed text; later calls only bring the notes beside them.
export default function ({ parentElement, data, setStateValue }) {
  const holder = parentElement.querySelector(".editable-table");
  holder.report = () => setStateValue("rows", [...holder.body.rows].map(row => fieldsOf(row).map(field => field.value)));
  if (!holder.body) build(holder, data);
  [...holder.body.rows].forEach((row, number) =>
    row.querySelectorAll(".note").forEach((cell, place) => (cell.textContent = data.notes[number]?.[place] ?? "")),
  );
}

const fieldsOf = row => [...row.querySelectorAll("input, select")];
const element = (parent, tag, properties = {}) => parent.appendChild(Object.assign(document.createElement(tag), properties));

function build(holder, { columns, noteHeadings, rows, noun, isFixed }) {
  const table = element(holder, "table"), head = table.createTHead().insertRow(), body = (holder.body = table.createTBody());
  for (const { label, help, width } of columns) element(head, "th", { textContent: label, title: help }).style.width = width;
  for (const label of noteHeadings) element(head, "th", { textContent: label, className: "note" });
  if (!isFixed) element(head, "th").style.width = "1.8rem";

  function renumber() {
    [...body.rows].forEach((row, number) => {
      fieldsOf(row).forEach((field, place) => (field.ariaLabel = `${columns[place].label}, ${noun} ${number + 1}`));
      if (!isFixed) row.querySelector("button").ariaLabel = `Remove ${noun} ${number + 1}`;
    });
  }

  function addRow(cells) {
    const row = body.insertRow();
    columns.forEach(({ options, placeholder }, place) => {
      const field = element(row.insertCell(), options.length ? "select" : "input", { placeholder, autocomplete: "off" });
      for (const option of options) field.add(new Option(option));
      field.value = cells[place] ?? "";
      field.onchange = () => holder.report();
      field.onkeydown = ({ key }) => {
        if (key == "Enter" && row.nextSibling) fieldsOf(row.nextSibling)[place].focus();
      };
    });
    noteHeadings.forEach(() => (row.insertCell().className = "note"));
    if (!isFixed)
      element(row.insertCell(), "button", { textContent: "×", title: "Remove" }).onclick = ({ detail: nClicks }) => {
        // A double click's second half lands on the row that has moved up.
        if (nClicks > 1) return;
        row.remove();
        renumber();
        holder.report();
      };
    return row;
  }

  rows.forEach(addRow);
  renumber();
  if (!isFixed)
    element(holder, "button", { textContent: `+ Add a ${noun}`, className: "add" }).onclick = () => {
      fieldsOf(addRow([]))[0].focus();
      renumber();
    };
}
