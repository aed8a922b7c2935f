// What Plotly's schema cannot say about the 3-D brain, for the pages and the report.
// This reaches into the scene, so the browser tests hold it to the installed Plotly.

// The layout misses a turn that ends outside the figure.
function angleAndZoom(plot) {
  const scene = plot._fullLayout?.scene?._scene;
  return scene?.glplot && { camera: scene.getCamera(), aspectratio: scene.glplot.getAspectratio() };
}

// To be called after each drawing.
function finishBrain(plot) {
  const scene = plot._fullLayout.scene?._scene, NAME_WIDTH = 100, NAME_HEIGHT = 52;
  if (!scene?.glplot) return;
  // The cortex would catch the pointer before anything inside it.
  for (const { data, mesh } of Object.values(scene.traces)) if (data.hoverinfo == "skip") mesh.drawPick = null;

  // Names stand in two columns beside the brain, each on a line to its region, whichever way it is turned.
  scene.drawNames ??= scene.glplot.onrender;
  scene.glplot.onrender = () => {
    scene.drawNames();
    const { w, h } = plot._fullLayout._size, reach = Math.min(0.48 * h, w / 2 - NAME_WIDTH);
    const names = plot._fullLayout.scene.annotations.filter(note => note.showarrow && note._pdata).map(note => {
      const [x, y, , depth] = note._pdata;
      return { note, x: (w / 2) * (x / depth), y: (-h / 2) * (y / depth) };
    });
    const half = names.sort((a, b) => a.x - b.x).length >> 1;
    for (const [side, column] of [[-1, names.slice(0, half)], [1, names.slice(half)]])
      column.sort((a, b) => a.y - b.y).forEach(({ note, x, y }, place) => {
        const offset = { ax: side * reach - x, ay: (place - (column.length - 1) / 2) * NAME_HEIGHT - y };
        for (const copy of [note, plot.layout.scene.annotations[note._index]])
          Object.assign(copy, offset, { xanchor: side < 0 ? "right" : "left" });
      });
    scene.drawNames();
  };
  scene.glplot.onrender();
}
