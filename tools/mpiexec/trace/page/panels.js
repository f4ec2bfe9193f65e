// All that is around the timeline: the heading, the selected call, the losses, the sites, the matrix.
"use strict";
/* global byId, element, duration, size, percent, counted, nameCall, nameSpot, colour, describeLosses,
   FAILED, UNFINISHED, IN_VAIN, REPEATS_SHIFT, PUT, GET, STEP, LATE_SENDER, LATE_RECEIVER */
/* exported showHeading, showCall, showLosses, showSites, showMatrix */

const MOST_SITES = 200, MOST_ARROW_ROWS = 8, MATRIX_PIXELS = 300;

function faint(text) {
    return Object.assign(element("p", text), {className: "faint"});
}

function showHeading(run) {
    const {all, calls, time, waiting} = run.totals;
    const core = run.isSimulated ? "simulated core" : "core";
    document.title = byId("command").textContent = run.programs.join(" ");
    byId("summary").textContent =
        `${counted(run.ranks, "rank")} on ${counted(run.cores, core)}, ${duration(run.end)}, ` +
        `${counted(calls, "MPI call")}: ${percent(all - time, all)} computing, ` +
        `${percent(time - waiting, all)} communicating, ${percent(waiting, all)} waiting.` +
        (run.bandwidth ? ` Network: ${duration(run.latency * 1e9)}, ${size(run.bandwidth)}/s.` : "") +
        (run.status ? ` The job ended with status ${run.status}.` : "");
    Object.assign(byId("report"), {textContent: run.report, hidden: !run.report});
    Object.assign(byId("cut"), {hidden: !run.isCut, textContent:
        `The timeline is cut off after ${duration(run.logEnd)} of ${duration(run.end)}, when the ` +
        "trace's memory was full. The totals, the call sites and the matrix cover the whole run. " +
        "Trace a shorter run, or raise CHALK_TRACE_MEMORY."});
    byId("key-collective").hidden = !run.spots.some(spot => spot.isCollective);
    byId("key-epoch").hidden = !run.epochs.length;
    byId("key-stuck").hidden = !run.lanes.some(lane => lane.stuckAt >= 0);
    byId("key-arrows").hidden = !run.arrows.count;
}

function sourceOf(spot) {
    if (!spot.source.length)
        return faint(spot.line ? "The source file was not found." : "Compile with -g to see the line.");
    const indent = Math.min(...spot.source.map(line => line.search(/\S/)).filter(at => at >= 0));
    return element("pre", ...spot.source.map((text, i) => {
        const line = `${String(spot.firstLine + i).padStart(3)}  ${text.slice(indent)}`;
        return element(spot.firstLine + i === spot.line ? "mark" : "span", line);
    }));
}

function arrowRow({arrows, calls, lanes, spots}, call, arrow) {
    const kind = arrows.kind[arrow], bytes = size(arrows.bytes[arrow]);
    const target = lanes[arrows.toLane[arrow]].name;
    if (kind === PUT || kind === GET)
        return kind === PUT ? ["wrote", `${bytes} to ${target}`] : ["read", `${bytes} from ${target}`];
    const tag = kind === STEP ? "" : `, tag ${arrows.tag[arrow]}`, send = arrows.from[arrow];
    const receive = nameSpot(spots[arrows.receiveSpot[arrow]]);
    const fate = arrows.to[arrow] < 0 ? "never received" : `taken by ${receive}`;
    if (send === call)
        return ["sent", `${bytes} to ${target}${tag}, ${fate}`];
    const origin = `${bytes} from ${lanes[calls.lane[send]].name}${tag}, ` +
                   `sent by ${nameSpot(spots[calls.spot[send]])}`;
    return arrows.receiveSpot[arrow] === calls.spot[call] ? ["received", origin] :
        ["arrived", `${origin}, ${fate}`];
}

function timeRows({calls, lanes, causes}, call) {
    const marks = calls.marks[call], kind = causes.kind[call];
    const role = kind === LATE_SENDER ? "send" : kind === LATE_RECEIVER ? "receive" : "arrive";
    const cause = kind ? `, for ${lanes[calls.lane[causes.culprit[call]]].name} to ${role}` : "";
    const isOver = !(marks & UNFINISHED);
    return [["began at", duration(calls.start[call])],
            ["took", isOver ? duration(calls.end[call] - calls.start[call]) : "it never returned"],
            isOver && calls.waiting[call] && ["waited", duration(calls.waiting[call]) + cause],
            marks & IN_VAIN && ["polled", `${counted((marks >> REPEATS_SHIFT) + 1, "time")} in vain`],
            marks & FAILED && ["result", "an error"]].filter(Boolean);
}

function showCall(run, call, arrows) {
    const panel = byId("selection");
    if (call < 0) {
        panel.replaceChildren(element("h2", "Selected call"),
                              faint("Click a call or an arrow to see its arguments and its line."));
        return;
    }
    const spot = run.spots[run.calls.spot[call]], values = run.argumentLists[run.calls.arguments[call]];
    const shown = value => typeof value === "string" ? run.texts[value] : String(value);
    const rows = [...spot.parameters.map((name, i) => [name, element("code", shown(values[i + 1]))]),
                  ...timeRows(run, call),
                  ...arrows.slice(0, MOST_ARROW_ROWS).map(arrow => arrowRow(run, call, arrow))];
    if (arrows.length > MOST_ARROW_ROWS)
        rows.push(["", `and ${arrows.length - MOST_ARROW_ROWS} more`]);
    panel.replaceChildren(
        element("h2", `${nameCall(spot)} on ${run.lanes[run.calls.lane[call]].name}`),
        faint(spot.place), sourceOf(spot), element("table", ...rows.map(
            ([name, value]) => element("tr", element("th", name), element("td", value)))));
}

function showLosses(run, timeline) {
    const paragraphs = describeLosses(run).map(({title, text, call}) => {
        const button = Object.assign(element("button", "Show the longest wait"),
                                     {onclick: () => timeline.reveal(call)});
        return element("p", element("b", `${title}. `), `${text} `, call === undefined ? "" : button);
    });
    if (!paragraphs.length)
        paragraphs.push(element("p", run.lanes.some(lane => lane.stuckAt >= 0) ?
            "Some calls never returned. Before that, little time was lost." :
            "No line lost much time once the ranks had started."));
    if (run.ranks > run.cores)
        paragraphs.unshift(faint(`${run.ranks} ranks take turns on ${counted(run.cores, "core")} here, ` +
                                 "so a late rank may only have been waiting for a core."));
    byId("losses").replaceChildren(...paragraphs);
}

function longestCall({calls}, spot) {
    const length = call => calls.end[call] - calls.start[call];
    let longest = -1;
    for (let call = 0; call < calls.count; call++)
        if (calls.spot[call] === spot.index && (longest < 0 || length(call) > length(longest)))
            longest = call;
    return longest;
}

function showSites(run, timeline) {
    const spots = [...run.spots].sort((a, b) => b.time - a.time).slice(0, MOST_SITES);
    const part = (time, style) => {
        const made = element("span");
        Object.assign(made.style, {width: `${100 * time / spots[0].time}%`, background: style});
        return made;
    };
    const rows = spots.map(spot => {
        const bar = element("div", part(spot.waiting, colour.waiting),
                            part(spot.time - spot.waiting, colour.communicating));
        const cells = [nameCall(spot), spot.place, spot.calls.toLocaleString("en"),
                       spot.sent ? size(spot.sent) : "", spot.received ? size(spot.received) : "",
                       duration(spot.time), spot.waiting ? duration(spot.waiting) : "",
                       Object.assign(bar, {className: "bar"})];
        const reveal = () => longestCall(run, spot) >= 0 && timeline.reveal(longestCall(run, spot));
        return Object.assign(element("tr", ...cells.map(cell => element("td", cell))),
                             {tabIndex: 0, title: "Show its longest call", onclick: reveal,
                              onkeydown: event => event.key === "Enter" && reveal()});
    });
    if (run.spots.length > spots.length)
        rows.push(element("tr", element("td", `and ${run.spots.length - spots.length} more`)));
    byId("sites").tBodies[0].replaceChildren(...rows);
}

function drawMatrix(pen, cells, side, margin, nameCell) {
    const most = cells.reduce((a, b) => Math.max(a, b), 0), step = MATRIX_PIXELS / side;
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

function showMatrix(run) {
    const canvas = byId("matrix"), note = byId("matrix-note"), margin = 26, {ranksPerCell} = run;
    const side = Math.min(Math.ceil(run.ranks / ranksPerCell), 512), cells = new Float64Array(side * side);
    for (const {kind, from, to, bytes} of run.flows)
        if (byId("flow").value.includes(kind))
            cells[from * side + to] += bytes;
    canvas.width = canvas.height = (margin + MATRIX_PIXELS) * devicePixelRatio;
    canvas.style.width = `${margin + MATRIX_PIXELS}px`;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const most = drawMatrix(pen, cells, side, margin, cell => cell * ranksPerCell);
    const caption = most ? `From the row's rank to the column's. The darkest is ${size(most)}.` :
        `No data${run.flows.length ? " of this kind" : ""} went between ranks.`;
    const nameCell = cell => ranksPerCell === 1 ? `rank ${cell}` :
        `ranks ${cell * ranksPerCell}\u2013${(cell + 1) * ranksPerCell - 1}`;
    note.textContent = caption;
    canvas.hidden = !most;
    byId("flow").hidden = !run.flows.length;
    canvas.onpointerleave = () => note.textContent = caption;
    canvas.onpointermove = ({offsetX, offsetY}) => {
        const [to, from] = [offsetX, offsetY].map(at => Math.floor((at - margin) / MATRIX_PIXELS * side));
        note.textContent = Math.min(from, to) < 0 || Math.max(from, to) >= side ? caption :
            `From ${nameCell(from)} to ${nameCell(to)}: ${size(cells[from * side + to])}`;
    };
    byId("flow").onchange = () => showMatrix(run);
}
