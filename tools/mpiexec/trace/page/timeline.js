// What part of the run is in view, and the pointer and keys that move it and select things.
"use strict";
/* global byId, callAt, duration, size, nameSpot, drawTimeline, epochBox, arrowLine, AXIS_HEIGHT */
/* exported Timeline */

const TALLEST_LANE = 40, SHORTEST_SPAN = 100, MOST_SELECTED_ARROWS = 300;
const REACH = 4; // how many pixels a click may miss by

const clamp = (value, least, most) => Math.max(Math.min(value, most), least);

class View {
    constructor(run) {
        const from = run.startIsDull ? run.allStarted - (run.logEnd - run.allStarted) / 20 : 0;
        Object.assign(this, {run, from, to: run.logEnd, top: 0, laneHeight: 0});
        this.left = 12 + 6.2 * run.lanes.reduce((most, lane) => Math.max(most, lane.name.length), 0) | 0;
    }

    // Keeps the view within the run, and works out what follows from it.
    settle(pixelsAcross) {
        const {lanes, logEnd, epochs} = this.run, count = Math.max(lanes.length, 1);
        const room = Math.max(Math.round(innerHeight * 0.62), 256);
        const tallest = TALLEST_LANE + (epochs.length ? 10 : 0);
        const fitting = clamp(Math.floor(room / count), 1, tallest);
        this.width = Math.max(pixelsAcross - this.left, 50);
        this.height = AXIS_HEIGHT + Math.min(fitting * count, room);
        this.laneHeight = clamp(this.laneHeight, fitting, tallest);
        this.top = clamp(this.top, 0, count - (this.height - AXIS_HEIGHT) / this.laneHeight);
        this.gap = this.laneHeight < 5 ? 0 : Math.round(this.laneHeight / (epochs.length ? 8 : 4));
        this.epochHeight = epochs.length && this.laneHeight >= 5 ? Math.round(this.laneHeight * 0.3) : 0;
        this.barHeight = Math.ceil(this.laneHeight) - this.gap - this.epochHeight;
        const span = clamp(this.to - this.from, SHORTEST_SPAN, logEnd);
        this.from = clamp(this.from, 0, logEnd - span);
        this.to = this.from + span;
    }

    x(time) {
        return this.left + (time - this.from) / (this.to - this.from) * this.width;
    }

    clampedX(time) {
        return clamp(this.x(time), this.left, this.left + this.width + 3);
    }

    timeAt(x) {
        return this.from + (x - this.left) / this.width * (this.to - this.from);
    }

    laneAt(y) {
        return this.top + (y - AXIS_HEIGHT) / this.laneHeight;
    }

    barTop(lane) {
        return Math.round(AXIS_HEIGHT + (lane - this.top) * this.laneHeight + this.gap / 2);
    }

    barMiddle(lane) {
        return this.barTop(lane) + this.barHeight / 2;
    }
}

function distanceToLine(x, y, [x0, y0, x1, y1]) {
    const dx = x1 - x0, dy = y1 - y0;
    const along = clamp(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1), 0, 1);
    return Math.hypot(x0 + along * dx - x, y0 + along * dy - y);
}

class Timeline {
    // `onSelect` gets a call and its arrows, or -1.
    constructor(run, onSelect) {
        Object.assign(this, {run, onSelect, canvas: byId("timeline"), view: new View(run),
                             selection: {calls: [], arrows: []}});
        this.listenToPointer();
        this.listenToControls();
        this.draw();
    }

    draw() {
        const {canvas, view} = this;
        this.isDue = false;
        view.settle(canvas.clientWidth);
        const width = Math.round((view.left + view.width) * devicePixelRatio);
        const height = Math.round(view.height * devicePixelRatio);
        if (canvas.width !== width || canvas.height !== height)
            Object.assign(canvas, {width, height}).style.height = `${view.height}px`;
        const pen = canvas.getContext("2d");
        pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
        this.drawn = drawTimeline(pen, view, this.run, this.selection, byId("show-arrows").checked);
        const hidden = [this.drawn.hasShares && "single calls", this.drawn.lacksArrows && "arrows"];
        const lanesInView = view.laneAt(view.height) - view.top;
        byId("hint").textContent = [
            (view.from > 0 || view.to < this.run.logEnd) && "This is a part of the run.",
            lanesInView < this.run.lanes.length - 0.5 && "Drag up or down for more ranks.",
            hidden.some(Boolean) && `Zoom in to see ${hidden.filter(Boolean).join(" and ")}.`,
        ].filter(Boolean).join(" ");
    }

    change(changes) {
        Object.assign(this.view, changes).settle(this.canvas.clientWidth);
        if (!this.isDue)
            requestAnimationFrame(() => this.draw());
        this.isDue = true;
    }

    zoom(factor, time = (this.view.from + this.view.to) / 2) {
        const {from, to} = this.view;
        factor = Math.max(factor, SHORTEST_SPAN / (to - from));
        this.change({from: time - (time - from) * factor, to: time + (to - time) * factor});
    }

    zoomLanes(factor, y) {
        const lane = this.view.laneAt(y);
        this.change({laneHeight: this.view.laneHeight / factor});
        this.change({top: this.view.top + lane - this.view.laneAt(y)});
    }

    pan(across, down) {
        const {from, to, top, width, laneHeight} = this.view, shift = across / width * (to - from);
        this.change({from: from + shift, to: to + shift, top: top + down / laneHeight});
    }

    // Also marks the call's arrows, and the other members of its collective.
    select(call) {
        const {calls, arrows, meetings} = this.run, own = [];
        for (let arrow = 0; call >= 0 && arrow < arrows.count; arrow++)
            if (arrows.from[arrow] === call || arrows.to[arrow] === call)
                own.push(arrow);
        this.selection = {calls: call < 0 ? [] : [call, ...meetings[calls.meeting[call]] || []],
                          arrows: own.slice(0, MOST_SELECTED_ARROWS)};
        this.onSelect(call, own);
        this.change({});
    }

    // Selects a call and brings it into view, with some time around it.
    reveal(call, span = 3 * (this.run.calls.end[call] - this.run.calls.start[call])) {
        const {calls} = this.run, {view} = this, middle = (calls.start[call] + calls.end[call]) / 2;
        this.select(call);
        this.change({from: middle - span / 2, to: middle + span / 2,
                     top: calls.lane[call] - (view.laneAt(view.height) - view.top) / 2});
        this.canvas.scrollIntoView({block: "nearest"});
    }

    step(direction) {
        const {calls} = this.run, [selected = -direction] = this.selection.calls;
        const call = selected + direction;
        if (call >= 0 && call < calls.count)
            this.reveal(call, this.view.to - this.view.from);
    }

    callNear(lane, x) {
        const {run, view} = this, {calls} = run, time = view.timeAt(x);
        const miss = call => Math.max(calls.start[call] - time, time - calls.end[call], 0);
        const [before, after] = [time, view.timeAt(x + REACH)].map(each => callAt(run, lane, each));
        let call = before < 0 || miss(after) < miss(before) ? after : before;
        if (call < 0 || miss(call) > view.timeAt(x + REACH) - time)
            return -1;
        for (let inner = call + 1; inner < lane.limit && calls.start[inner] <= time; inner++)
            call = miss(inner) ? call : inner;
        return call;
    }

    // The call that is meant by a point, and words for what is there; or null.
    thingAt(x, y) {
        const {run, view} = this, {calls, arrows} = run, lane = run.lanes[Math.floor(view.laneAt(y))];
        if (!lane || x < view.left || y < AXIS_HEIGHT)
            return null;
        const isOnBar = y >= view.barTop(lane.index) && y <= view.barTop(lane.index) + view.barHeight;
        const call = isOnBar ? this.callNear(lane, x) : -1;
        if (call >= 0)
            return {call, words: `${nameSpot(run.spots[calls.spot[call]])}\n` +
                                 `${lane.name}, ${duration(calls.end[call] - calls.start[call])}`};
        const epoch = !isOnBar && lane.epochs.find(each => {
            const [left, top, width, height] = epochBox(view, lane, each);
            return x >= left && x <= left + width && y >= top && y <= top + height;
        });
        if (epoch)
            return {call: epoch.call, words: `${epoch.name}\n${duration(epoch.end - epoch.start)}`};
        const arrow = this.drawn.arrows.find(
            each => distanceToLine(x, y, arrowLine(view, run, each)) < REACH);
        return arrow === undefined ? null : {
            call: arrows.from[arrow],
            words: `${size(arrows.bytes[arrow])} by ${nameSpot(run.spots[calls.spot[arrows.from[arrow]]])}`};
    }

    hover(event) {
        const thing = this.thingAt(event.offsetX, event.offsetY), tip = byId("tip");
        tip.hidden = !thing;
        tip.textContent = thing ? thing.words : "";
        tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20)}px`;
        tip.style.top = `${event.clientY + 14}px`;
    }

    listenToPointer() {
        const {canvas} = this;
        let drag = null;
        canvas.onpointerdown = event => {
            canvas.setPointerCapture(event.pointerId);
            drag = {x: event.offsetX, y: event.offsetY, distance: 0};
        };
        canvas.onpointermove = event => {
            if (!drag)
                return this.hover(event);
            const across = drag.x - event.offsetX, down = drag.y - event.offsetY;
            drag = {x: event.offsetX, y: event.offsetY, distance: drag.distance + Math.hypot(across, down)};
            byId("tip").hidden = true;
            return this.pan(across, down);
        };
        canvas.onpointerup = event => {
            if (drag && drag.distance < REACH)
                this.select((this.thingAt(event.offsetX, event.offsetY) || {call: -1}).call);
            drag = null;
        };
        canvas.onpointercancel = () => drag = null;
        canvas.onpointerleave = () => byId("tip").hidden = true;
        canvas.addEventListener("wheel", event => {
            const scale = event.deltaMode ? 30 : 1, {deltaX, deltaY} = event;
            event.preventDefault();
            byId("tip").hidden = true;
            if (event.shiftKey)
                this.zoomLanes(Math.exp((deltaY || deltaX) * scale / 300), event.offsetY);
            else if (Math.abs(deltaX) > Math.abs(deltaY))
                this.pan(deltaX * scale, 0);
            else
                this.zoom(Math.exp(deltaY * scale / 300), this.view.timeAt(event.offsetX));
        }, {passive: false});
    }

    listenToControls() {
        const zoomIn = () => this.zoom(0.5), zoomOut = () => this.zoom(2);
        const showAll = () => this.change({from: 0, to: this.run.logEnd, laneHeight: 0});
        const keys = {"+": zoomIn, "=": zoomIn, "-": zoomOut, "0": showAll,
                      ArrowLeft: () => this.pan(-100, 0), ArrowRight: () => this.pan(100, 0),
                      ArrowUp: () => this.pan(0, -60), ArrowDown: () => this.pan(0, 60),
                      n: () => this.step(1), p: () => this.step(-1)};
        this.canvas.onkeydown = event => {
            if (keys[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) {
                keys[event.key]();
                event.preventDefault();
            }
        };
        byId("zoom-in").onclick = zoomIn;
        byId("zoom-out").onclick = zoomOut;
        byId("zoom-all").onclick = showAll;
        byId("show-arrows").onchange = window.onresize = () => this.change({});
    }
}
