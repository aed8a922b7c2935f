// Hands a figure to Plotly. Unlike st.plotly_chart it redraws in place, so a brain keeps its angle and its WebGL scene.
await import(new URL("plotly/plotly.min.js", location));

// Pictures leave the page's theme behind: they are on white, in a typeface that other programs have.
const savePicture = {
  name: "Save as a picture",
  icon: Plotly.Icons.camera,
  click: ({ data, layout, shown, clientWidth: width, clientHeight: height }) =>
    Plotly.downloadImage(
      { data, layout: { ...layout, template: JSON.parse(shown.figure).layout.template } },
      { ...shown.picture, width, height },
    ),
};
const fullScreen = {
  name: "Full screen",
  icon: Plotly.Icons.autoscale,
  click: plot => (document.fullscreenElement ? document.exitFullscreen() : plot.requestFullscreen()),
};
const config = {
  displaylogo: false,
  plotGlPixelRatio: Math.max(devicePixelRatio, 1.25),
  modeBarButtonsToAdd: [savePicture, fullScreen],
  modeBarButtonsToRemove: [
    "toImage", "sendChartToCloud", "select2d", "lasso2d", "autoScale2d", "resetCameraDefault3d", "orbitRotation",
  ],
};
const sizes = new ResizeObserver(changes => {
  for (const { target: plot } of changes) {
    const { clientWidth: width, clientHeight: height, layout } = plot;
    if (width && (width != layout.width || height != layout.height)) Plotly.relayout(plot, { width, height });
  }
});
const pause = milliseconds => new Promise(resume => setTimeout(resume, milliseconds));

// A WebGL scene is slow to set up, and a page has at most one. So all pages share it, and it is made ahead of need.
const scene = document.createElement("div");

async function rehearse(figure) {
  await pause(300);
  if (!scene.data) Plotly.react(scene, { ...JSON.parse(figure), config });
}

export default async function ({ parentElement, data, setTriggerValue }) {
  if (data.rehearsal) return void rehearse(data.rehearsal);
  const holder = parentElement.querySelector(".chart"), style = getComputedStyle(holder);
  const { data: traces, layout: { height, ...layout } } = JSON.parse(data.figure), theme = layout.template.layout;
  theme.font = theme.hoverlabel.font = { ...theme.font, color: style.color, family: style.fontFamily };
  theme.paper_bgcolor = theme.hoverlabel.bgcolor = style.getPropertyValue("--st-background-color");
  // Figures in sight are painted first.
  holder.latest = data;
  if (holder.getBoundingClientRect().top > innerHeight) await pause(200);
  if (holder.latest != data || !holder.isConnected) return;

  holder.flat ??= document.createElement("div");
  const plot = layout.scene ? scene : holder.flat;
  if (plot.parentNode != holder) holder.replaceChildren(plot);
  // Plotly would keep the margins of axes that have become invisible.
  if (plot.layout?.xaxis && plot.layout.xaxis.visible != layout.xaxis?.visible) Plotly.purge(plot);
  // The element holds the height, so that the figure can follow it to the full screen.
  plot.style.height = `${height}px`;
  plot.shown = data;
  if (layout.scene) Object.assign(layout.scene, angleAndZoom(plot));
  await Plotly.react(plot, traces, { ...layout, width: plot.clientWidth, height: plot.clientHeight }, config);
  finishBrain(plot);

  // A 3-D scene reports a press as a click, so the choice waits for a release that did not turn it.
  let pressed, pointed;
  plot.removeAllListeners("plotly_click");
  plot.on("plotly_click", ({ points }) => (pointed = points[0].customdata));
  plot.onpointerdown = event => ([pressed, pointed] = [event, undefined]);
  plot.onclick = ({ x, y }) => {
    if (data.isClickable && pointed && Math.hypot(x - pressed.x, y - pressed.y) < 5) setTriggerValue("click", pointed);
    pointed = undefined;
  };
  sizes.observe(plot);
  return () => {
    // Streamlit also calls this for a drawing that a later one has overtaken.
    if (holder.isConnected) return;
    sizes.unobserve(holder.flat);
    Plotly.purge(holder.flat);
  };
}
