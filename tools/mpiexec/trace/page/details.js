// The panel that says what is selected: a call, the cause of a loss, or the end of a lane.
"use strict";
/* global byId, element, faint, link, folded, duration, moment, size, counted, nameCall, nameSpot, waitOf,
   jump, earlierWait, followArrow, FAILED, UNFINISHED, IN_VAIN, REPEATS_SHIFT, PUT, GET, STEP */
/* exported showDetails */

const OPEN_ARROW_ROWS = 8;

// By the kind of a wait.
const WAITED_FOR = ["to send", "to receive", "to arrive", "to release the lock",
                    "to post or complete its epoch", "to call MPI again"];

const spotOf = (run, call) => run.spots[run.calls.spot[call]];
const laneOf = (run, call) => run.lanes[run.calls.lane[call]];
const boxed = (className, ...children) => Object.assign(element("p", ...children), {className});
const linkToCall = (timeline, call) => link(nameSpot(spotOf(timeline.run, call)), () => jump(timeline, call));

function table(rows) {
    return element("table", ...rows.filter(Boolean).map(
        ([name, ...value]) => element("tr", element("th", name), element("td", ...value))));
}

function sourceOf(spot) {
    const note = spot.sourceNote ? [faint(spot.sourceNote)] : [];
    if (!spot.source.length)
        return note;
    const indent = Math.min(...spot.source.map(line => line.search(/\S/)).filter(at => at >= 0));
    return [...note, element("pre", ...spot.source.map((text, i) => {
        const line = `${String(spot.firstLine + i).padStart(3)}  ${text.slice(indent)}`;
        return element(spot.firstLine + i === spot.line ? "mark" : "span", line);
    }))];
}

function describeWait(timeline, call) {
    const {run} = timeline, wait = waitOf(run, call);
    if (wait) {
        const subject = wait.last > wait.first ? "This loop of polls" : "It";
        return boxed("wait", `${subject} waited for ${laneOf(run, wait.culprit).name} ` +
                             `${WAITED_FOR[wait.kind]}: `, linkToCall(timeline, wait.culprit), " (key w)");
    }
    const {waiting, marks} = run.calls;
    if (!waiting[call] || marks[call] & UNFINISHED)
        return "";
    return boxed("wait", marks[call] & IN_VAIN ? "It found nothing, and no late rank is known." :
        "It waited for no late rank, but for data on its way or for a core.");
}

function arrowRow(timeline, call, arrow) {
    const {run} = timeline, {arrows} = run, kind = arrows.kind[arrow], bytes = size(arrows.bytes[arrow]);
    const follow = lane => link(lane.name, () => followArrow(timeline, arrow));
    const target = follow(run.lanes[arrows.toLane[arrow]]);
    if (kind === PUT || kind === GET)
        return kind === PUT ? ["wrote", `${bytes} to `, target] : ["read", `${bytes} from `, target];
    const tag = kind === STEP ? "" : `, tag ${arrows.tag[arrow]}`, send = arrows.from[arrow];
    const fate = arrows.to[arrow] < 0 ? "never received" :
        `taken by ${nameSpot(run.spots[arrows.receiveSpot[arrow]])}`;
    if (send === call)
        return ["sent", `${bytes} to `, target, `${tag}, ${fate}`];
    const origin = [`${bytes} from `, follow(laneOf(run, send)),
                    `${tag}, sent by ${nameSpot(spotOf(run, send))}`];
    return arrows.receiveSpot[arrow] === run.calls.spot[call] ? ["received", ...origin] :
        ["arrived", ...origin, `, ${fate}`];
}

function timeRows(timeline, call) {
    const {run} = timeline, {calls} = run, marks = calls.marks[call], isOver = !(marks & UNFINISHED);
    const earlier = waitOf(run, call) ? -1 : earlierWait(run, call);
    return [["began at", moment(calls.start[call])],
            ["took", isOver ? duration(calls.end[call] - calls.start[call]) : "it never returned"],
            isOver && calls.waiting[call] && ["waited", duration(calls.waiting[call])],
            marks & IN_VAIN && ["polled", `${counted((marks >> REPEATS_SHIFT) + 1, "time")} in vain`],
            marks & FAILED && ["result", "an error"],
            earlier >= 0 && ["last wait", linkToCall(timeline, earlier), " (key w)"]];
}

function epochRows(run, call) {
    const start = run.calls.start[call];
    return laneOf(run, call).epochs
        .filter(epoch => epoch.call === call || (epoch.call < call && start <= epoch.end))
        .map(epoch => [epoch.call === call ? "opens" : "within",
                       `${epoch.name}, for ${duration(epoch.end - epoch.start)}`]);
}

function describeFate(run, lane) {
    const spot = run.spots[lane.stuckAt], last = lane.limit - 1;
    const hasFailed = lane.fate && last >= lane.first && run.calls.marks[last] & FAILED;
    const where = spot ? `in ${nameSpot(spot)}` :
        hasFailed ? `after ${spotOf(run, last).name} had failed` : "outside MPI";
    if (lane.fate)
        return boxed("alert", `\u2715 ${lane.fate}: ${lane.name} ended at ${moment(lane.ended)}, ${where}.`);
    if (spot || lane.isFocus)
        return boxed("alert", `When the job ended at ${moment(lane.ended)}, ${lane.name} was ${where}.`);
    return element("p", `It ended at ${moment(lane.ended)}.`);
}

function describeCall(timeline, {call, arrows, arrowCount}) {
    const {run} = timeline, spot = spotOf(run, call), lane = laneOf(run, call);
    const values = run.argumentLists[run.calls.arguments[call]];
    const shown = value => typeof value === "string" ? run.texts[value] : String(value);
    const arrowRows = arrows.map(arrow => arrowRow(timeline, call, arrow));
    const laterRows = arrowRows.splice(OPEN_ARROW_ROWS), unlisted = arrowCount - arrows.length;
    const endedHere = lane.fate && call === lane.limit - 1 && run.calls.marks[call] & (UNFINISHED | FAILED);
    return [
        [element("h2", `${nameCall(spot)} on ${lane.name}`), faint(spot.place),
         endedHere ? describeFate(run, lane) : describeWait(timeline, call), ...sourceOf(spot)],
        table([...spot.parameters.map((name, i) => [name, element("code", shown(values[i + 1]))]),
               ...timeRows(timeline, call), ...epochRows(run, call), ...arrowRows]),
        laterRows.length ? folded(`and ${arrowCount - OPEN_ARROW_ROWS} more`,
                                  table([...laterRows, unlisted && ["", `and ${unlisted} more`]])) : ""];
}

function describeEnd(timeline, lane) {
    const {run} = timeline, last = lane.limit - 1;
    const top = [element("h2", `The end of ${lane.name}`), describeFate(run, lane)];
    if (lane.ended > run.logEnd && run.isCut)
        return [top, faint("The timeline was cut off before that."),
                ...lane.stuckAt >= 0 ? sourceOf(run.spots[lane.stuckAt]) : []];
    if (last < lane.first)
        return [top, faint("It made no MPI call.")];
    return [[...top, element("p", "Its last call was ", linkToCall(timeline, last),
                             `, at ${moment(run.calls.start[last])}.`)], ...sourceOf(spotOf(run, last))];
}

function describeCause({run}, {lane, from, to, loss}) {
    const spots = loss.spots.map(index => run.spots[index]);
    const leads = spots.length === 2 ? ["After", "Before"] : ["Next to"];
    return [[element("h2", `${loss.title}: the cause on ${run.lanes[lane].name}`),
             table([["began at", moment(from)], ["took", duration(to - from)]])],
            ...spots.flatMap((spot, i) => [element("p", `${leads[i]} ${nameSpot(spot)}`),
                                           ...sourceOf(spot)])];
}

// Each description begins with a list of what must be seen without scrolling.
function showDetails(timeline) {
    const {run, selection} = timeline;
    const [top, ...rest] =
        !selection ? [[element("h2", "Selected call"),
                       faint("Click a call or an arrow to see its arguments and its line.")]] :
        selection.call >= 0 ? describeCall(timeline, selection) :
        selection.loss ? describeCause(timeline, selection) :
        describeEnd(timeline, run.lanes[selection.lane]);
    byId("selection").replaceChildren(element("div", ...top), ...rest);
}
