// Hands a figure to Plotly. Unlike st.plotly_chart it redraws in place, so a brain keeps its angle and its WebGL scene.
await import(new URL("plotly/plotly.min.js", location));

// Pictures leave the page's theme behind: they are on white, in a typeface that other programs have.
const savePicture = {
  name: "Save as a picture",
  icon: Plotly.Icons.camera,
  click: ({ data, layout, latest, clientWidth: width, clientHeight: height }) =>
    Plotly.downloadImage(
      { data, layout: { ...layout, template: JSON.parse(latest.figure).layout.template } },
      { ...latest.picture, width, height },
    ),
};
const fullScreen = {
  name: "Full screen",
  icon: Plotly.Icons.autoscale,
  click: plot => (document.fullscreenElement ? document.exitFullscreen() : plot.requestFullscreen()),
};
const sizes = new ResizeObserver(changes => {
  for (const { target: plot } of changes)
    if (plot.clientWidth && Math.abs(plot.clientWidth - plot._fullLayout.width) > 1) Plotly.Plots.resize(plot);
});

export default async function ({ parentElement, data, setTriggerValue }) {
  const plot = parentElement.querySelector(".chart"), style = getComputedStyle(plot);
  const { data: traces, layout } = JSON.parse(data.figure), theme = layout.template.layout;
  theme.font = theme.hoverlabel.font = { ...theme.font, color: style.color, family: style.fontFamily };
  theme.paper_bgcolor = theme.hoverlabel.bgcolor = style.getPropertyValue("--st-background-color");
  // The element holds the height, so that the figure can follow it to the full screen.
  plot.style.height = `${layout.height}px`;
  delete layout.height;
  // Figures in sight are painted first.
  plot.latest = data;
  if (plot.getBoundingClientRect().top > innerHeight) await new Promise(resume => setTimeout(resume, 200));
  if (plot.latest != data || !plot.isConnected) return;
  const config = { plotGlPixelRatio: Math.max(devicePixelRatio, 1.25), modeBarButtonsToAdd: [savePicture, fullScreen] };
  await Plotly.react(plot, traces, { ...layout, autosize: true }, { ...data.config, ...config });

  // A 3-D scene reports a press as a click, so the choice waits for a release that did not turn it.
  let pressed, pointed;
  plot.removeAllListeners("plotly_click");
  plot.on("plotly_click", ({ points }) => (pointed = points[0].customdata));
  plot.onpointerdown = event => ([pressed, pointed] = [event, undefined]);
  plot.onclick = ({ x, y }) => {
    if (data.isClickable && pointed && Math.hypot(x - pressed.x, y - pressed.y) < 5) setTriggerValue("click", pointed);
  };
  sizes.observe(plot);
  return () => {
    sizes.unobserve(plot);
    Plotly.purge(plot);
  };
}
