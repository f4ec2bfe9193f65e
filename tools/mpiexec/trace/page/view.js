// What part of the run is in view, and where times and lanes are on the canvas.
"use strict";
/* global clamp */
/* exported View, AXIS_HEIGHT, SHORTEST_SPAN */

const AXIS_HEIGHT = 22, TALLEST_LANE = 40, SHORTEST_SPAN = 100;

// Where page.html puts the details under the timeline, both must fit into the window.
const isNarrow = matchMedia("(max-width: 900px)");

class View {
    constructor(run) {
        Object.assign(this, {run, from: 0, to: run.logEnd, top: 0, laneHeight: 0});
        const letters = lane => lane.name.length + (lane.fate ? 2 : 0);
        this.left = 12 + 6.2 * run.lanes.reduce((most, lane) => Math.max(most, letters(lane)), 0) | 0;
    }

    // Keeps the view within the run, and works out what follows from it.
    settle(pixelsAcross) {
        const {lanes, logEnd, epochs} = this.run, count = Math.max(lanes.length, 1);
        const room = Math.max(Math.round(innerHeight * (isNarrow.matches ? 0.4 : 0.6)), 128);
        const tallest = TALLEST_LANE + (epochs.length ? 10 : 0);
        const fitting = clamp(Math.floor(room / count), 1, tallest);
        this.width = Math.max(pixelsAcross - this.left, 50);
        this.height = AXIS_HEIGHT + Math.min(fitting * count, room);
        this.hasThinLanes = fitting < tallest;
        this.laneHeight = clamp(this.laneHeight, fitting, tallest);
        this.top = clamp(this.top, 0, count - this.lanesInView);
        this.gap = this.laneHeight < 5 ? 0 : Math.round(this.laneHeight / (epochs.length ? 8 : 4));
        this.epochHeight = epochs.length && this.laneHeight >= 5 ? Math.round(this.laneHeight * 0.3) : 0;
        this.barHeight = Math.ceil(this.laneHeight) - this.gap - this.epochHeight;
        const span = clamp(this.span, SHORTEST_SPAN, logEnd);
        this.from = clamp(this.from, 0, logEnd - span);
        this.to = this.from + span;
    }

    get span() {
        return this.to - this.from;
    }

    get middle() {
        return (this.from + this.to) / 2;
    }

    get lanesInView() {
        return (this.height - AXIS_HEIGHT) / this.laneHeight;
    }

    showsTime(from, to = from) {
        return to >= this.from && from <= this.to;
    }

    showsLane(lane) {
        return lane + 0.5 >= this.top && lane + 0.5 <= this.top + this.lanesInView;
    }

    x(time) {
        return this.left + (time - this.from) / this.span * this.width;
    }

    clampedX(time) {
        return clamp(this.x(time), this.left, this.left + this.width + 3);
    }

    timeAt(x) {
        return this.from + (x - this.left) / this.width * this.span;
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

    // The rectangle of a stretch of time in a lane.
    box(lane, from, to) {
        const left = this.clampedX(from);
        return [left, this.barTop(lane), Math.max(this.clampedX(to) - left, 1), this.barHeight];
    }
}
