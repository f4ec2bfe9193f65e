// The matrix of bytes between ranks. The pointer or the arrow keys pick a cell to read.
"use strict";
/* global byId, size, clamp, colour, onKeys */
/* exported showMatrix */

const MATRIX_PIXELS = 300, MATRIX_MARGIN = 26, MATRIX_WIDTH = MATRIX_MARGIN + MATRIX_PIXELS;

function drawMatrix(pen, cells, side, nameCell) {
    const most = cells.reduce((a, b) => Math.max(a, b), 0), step = MATRIX_PIXELS / side;
    const margin = MATRIX_MARGIN;
    Object.assign(pen, {font: "10px system-ui, sans-serif", textAlign: "center", textBaseline: "middle"});
    pen.fillStyle = "#f6f8fa";
    pen.fillRect(margin, margin, MATRIX_PIXELS, MATRIX_PIXELS);
    cells.forEach((bytes, cell) => {
        if (!bytes)
            return;
        const x = margin + cell % side * step, y = margin + Math.floor(cell / side) * step;
        const lightness = 85 - 57 * Math.sqrt(bytes / most), inner = step > 8 ? step - 1 : Math.max(step, 1);
        pen.fillStyle = `hsl(202, 80%, ${lightness}%)`;
        pen.fillRect(x, y, inner, inner);
        pen.fillStyle = lightness < 50 ? "#fff" : colour.ink;
        if (step > 44)
            pen.fillText(size(bytes), x + step / 2, y + step / 2);
    });
    pen.fillStyle = colour.faint;
    for (let i = 0; i < side; i += 2 ** Math.max(Math.ceil(Math.log2(side / 16)), 0) * (side > 99 ? 2 : 1)) {
        pen.fillText(nameCell(i), margin + (i + 0.5) * step, margin / 2 + 4);
        pen.fillText(nameCell(i), margin / 2, margin + (i + 0.5) * step);
    }
    return most;
}

// In percent, since a narrow window shrinks the canvas.
function placeCursor(row, column, side) {
    const step = MATRIX_PIXELS / side, share = pixels => `${100 * pixels / MATRIX_WIDTH}%`;
    Object.assign(byId("matrix-cursor").style, {
        top: share(MATRIX_MARGIN + row * step), left: share(MATRIX_MARGIN + column * step),
        width: share(step), height: share(step)});
}

function listenToMatrix(side, caption, describeCell) {
    const canvas = byId("matrix");
    let row = 0, column = 0;
    const read = (...cell) => {
        [row, column] = cell.map(at => clamp(at, 0, side - 1));
        placeCursor(row, column, side);
        byId("matrix-cursor").hidden = false;
        byId("matrix-note").textContent = describeCell(row, column);
    };
    const leave = () => {
        byId("matrix-cursor").hidden = true;
        byId("matrix-note").textContent = caption;
    };
    const cellAt = pixel =>
        Math.floor((pixel * MATRIX_WIDTH / canvas.clientWidth - MATRIX_MARGIN) / MATRIX_PIXELS * side);
    canvas.onpointermove = canvas.onclick = event => read(cellAt(event.offsetY), cellAt(event.offsetX));
    canvas.onfocus = () => read(row, column);
    canvas.onpointerleave = canvas.onblur = leave;
    onKeys(canvas, {ArrowUp: () => read(row - 1, column), ArrowDown: () => read(row + 1, column),
                    ArrowLeft: () => read(row, column - 1), ArrowRight: () => read(row, column + 1),
                    PageUp: () => read(row - 10, column), PageDown: () => read(row + 10, column),
                    Home: () => read(row, 0), End: () => read(row, side)});
    leave();
}

function showMatrix(run) {
    const canvas = byId("matrix"), {ranksPerCell} = run;
    const side = Math.min(Math.ceil(run.ranks / ranksPerCell), 512), cells = new Float64Array(side * side);
    for (const {kind, from, to, bytes} of run.flows)
        if (byId("flow").value.includes(kind))
            cells[from * side + to] += bytes;
    canvas.width = canvas.height = MATRIX_WIDTH * devicePixelRatio;
    canvas.parentNode.style.maxWidth = `${MATRIX_WIDTH}px`;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const most = drawMatrix(pen, cells, side, cell => cell * ranksPerCell);
    const caption = most ? `From the row's rank to the column's. The darkest is ${size(most)}.` :
        `No data${run.flows.length ? " of this kind" : ""} went between ranks.`;
    const nameCell = cell => ranksPerCell === 1 ? `rank ${cell}` :
        `ranks ${cell * ranksPerCell}\u2013${(cell + 1) * ranksPerCell - 1}`;
    canvas.hidden = !most;
    listenToMatrix(side, caption, (from, to) =>
        `From ${nameCell(from)} to ${nameCell(to)}: ${size(cells[from * side + to])}`);
    Object.assign(byId("flow"), {hidden: !run.flows.length, onchange: () => showMatrix(run)});
}
