// The timeline's state: the view, and what is selected. The pointer, the keys and the panels change it.
"use strict";
/* global byId, clamp, laneEnd, drawTimeline, showDetails, View, SHORTEST_SPAN */
/* exported Timeline */

const MOST_SELECTED_ARROWS = 300, READABLE_LANE = 20;

function hintFor(run, view, {hasShares, needsZoom, isTangle}) {
    const hidden = [hasShares && "single calls", needsZoom && "arrows"].filter(Boolean);
    return [
        view.span < run.logEnd - 1 && "This is a part of the run: \u201cAll\u201d shows the whole.",
        view.lanesInView < run.lanes.length - 0.5 && "Drag up or down for more ranks.",
        hidden.length && view.span > SHORTEST_SPAN + 1 && `Zoom in to see ${hidden.join(" and ")}.`,
        isTangle && "Too many arrows cross here to draw them all: select a call to see its own.",
    ].filter(Boolean).join(" ");
}

class Timeline {
    // A selection is a stretch {lane, from, to}: a `call`, the cause of a `loss`, or else a lane's end.
    constructor(run) {
        Object.assign(this, {run, canvas: byId("timeline"), view: new View(run), trail: []});
        this.setSelection(null);
    }

    draw() {
        const {canvas, view, run} = this;
        this.isDue = false;
        view.settle(canvas.clientWidth);
        const width = Math.round((view.left + view.width) * devicePixelRatio);
        const height = Math.round(view.height * devicePixelRatio);
        if (canvas.width !== width || canvas.height !== height)
            Object.assign(canvas, {width, height}).style.height = `${view.height}px`;
        const pen = canvas.getContext("2d");
        pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
        this.drawn = drawTimeline(pen, view, run, this.selection, {
            showArrows: byId("show-arrows").checked, showPath: byId("show-path").checked});
        byId("hint").textContent = hintFor(run, view, this.drawn);
        byId("lane-sizes").hidden = !view.hasThinLanes;
        // A finger scrolls the page, unless there are lanes to scroll.
        canvas.style.touchAction = view.lanesInView < run.lanes.length - 0.5 ? "none" : "pan-y pinch-zoom";
    }

    change(changes) {
        Object.assign(this.view, changes).settle(this.canvas.clientWidth);
        if (!this.isDue)
            requestAnimationFrame(() => this.draw());
        this.isDue = true;
    }

    // Without a time or a lane to hold still, zooming holds the selection, or else the middle.
    zoom(factor, time) {
        const {selection, view} = this, {from, to} = view;
        if (time === undefined)
            time = this.showsSelection() ? clamp(view.middle, selection.from, selection.to) : view.middle;
        factor = Math.max(factor, SHORTEST_SPAN / view.span);
        this.change({from: time - (time - from) * factor, to: time + (to - time) * factor});
    }

    zoomLanes(factor, y) {
        const {view} = this;
        if (y === undefined)
            y = this.showsSelection() ? view.barMiddle(this.selection.lane) : view.height / 2;
        const lane = view.laneAt(y);
        this.change({laneHeight: view.laneHeight / factor});
        this.change({top: view.top + lane - view.laneAt(y)});
    }

    pan(across, down) {
        const {from, to, top, span, width, laneHeight} = this.view, shift = across / width * span;
        this.change({from: from + shift, to: to + shift, top: top + down / laneHeight});
    }

    showsSelection() {
        const {selection, view} = this;
        return selection && view.showsTime(selection.from, selection.to) && view.showsLane(selection.lane);
    }

    setSelection(selection) {
        this.selection = selection && {call: -1, members: [], arrows: [], ...selection};
        // The button that led here is about to go, and the focus must not go with it.
        if (byId("selection").contains(document.activeElement))
            this.canvas.focus({preventScroll: true});
        showDetails(this);
        this.change({});
    }

    // Also marks the call's arrows, and the other members of its collective.
    select(call) {
        const {calls, arrows, meetings} = this.run, own = [];
        for (let arrow = 0; arrow < arrows.count; arrow++)
            if (arrows.from[arrow] === call || arrows.to[arrow] === call)
                own.push(arrow);
        this.setSelection({call, lane: calls.lane[call], from: calls.start[call], to: calls.end[call],
                           members: meetings[calls.meeting[call]] || [], arrowCount: own.length,
                           arrows: own.slice(0, MOST_SELECTED_ARROWS)});
    }

    selectEnd(lane) {
        const end = laneEnd(this.run, lane);
        this.setSelection({lane: lane.index, from: end, to: end});
    }

    // Pans if the selection is out of sight, and keeps the scale.
    panToSelection() {
        const {view} = this, {lane, from, to} = this.selection, {span} = view;
        if (!view.showsTime(from + span / 50, to - span / 50)) {
            const time = clamp(view.middle, from, to);
            this.change({from: time - span / 2, to: time + span / 2});
        }
        this.change({top: clamp(view.top, lane + 1 - view.lanesInView, lane)});
    }

    centreSelectedLane() {
        this.change({laneHeight: Math.max(this.view.laneHeight, READABLE_LANE)});
        this.change({top: this.selection.lane + 0.5 - this.view.lanesInView / 2});
    }

    zoomToSelection() {
        const {from, to} = this.selection, around = Math.max(to - from, SHORTEST_SPAN / 2);
        this.change({from: from - around, to: to + around});
        this.centreSelectedLane();
    }

    // Scrolls the page to the timeline and the top of the details. The timeline comes last, to win.
    scrollToSelection() {
        const top = byId("selection").firstElementChild;
        top.scrollIntoView({block: "nearest"});
        this.canvas.scrollIntoView({block: "nearest"});
    }

    // For the panels: shows the selection large, and lets the keys go on from there.
    present() {
        this.zoomToSelection();
        this.canvas.focus({preventScroll: true});
        this.scrollToSelection();
    }

    reveal(call) {
        this.select(call);
        this.present();
    }
}
