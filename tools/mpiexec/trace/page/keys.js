// The timeline's keys and buttons. The help line in page.html lists the keys.
"use strict";
/* global byId, stepAlong, stepAcross, stepToEdge, selectInView, goBack, followWait, followArrow */
/* exported onKeys, listenToKeys */

// Takes only the keys that are named, so that Tab and the browser's own keys keep working.
function onKeys(target, actions) {
    target.onkeydown = event => {
        const isShifted = event.shiftKey && event.key.length > 1;
        const action = actions[isShifted ? `Shift+${event.key}` : event.key];
        if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            action();
        }
    };
}

function listenToKeys(timeline) {
    const {run, view} = timeline;
    // With no selection in sight, the first press selects a call that is, and the view stays.
    const move = (step, direction) => () => {
        if (timeline.showsSelection())
            step(timeline, direction);
        else
            selectInView(timeline);
        if (timeline.selection) {
            timeline.panToSelection();
            timeline.scrollToSelection();
        }
    };
    const ifSelected = action => () => timeline.selection && action(timeline.selection);
    const press = id => () => byId(id).click();
    const keys = {
        "ArrowLeft": move(stepAlong, -1), "ArrowRight": move(stepAlong, 1),
        "p": move(stepAlong, -1), "n": move(stepAlong, 1),
        "ArrowUp": move(stepAcross, -1), "ArrowDown": move(stepAcross, 1),
        "PageUp": move(stepAcross, -10), "PageDown": move(stepAcross, 10),
        "Home": move(stepToEdge, -1), "End": move(stepToEdge, 1),
        "Escape": () => timeline.setSelection(null),
        "Shift+ArrowLeft": () => timeline.pan(-view.width / 8, 0),
        "Shift+ArrowRight": () => timeline.pan(view.width / 8, 0),
        "Shift+ArrowUp": () => timeline.pan(0, -60), "Shift+ArrowDown": () => timeline.pan(0, 60),
        "+": press("zoom-in"), "=": press("zoom-in"), "-": press("zoom-out"), "0": press("zoom-all"),
        ">": press("taller"), "<": press("shorter"), "a": press("show-arrows"), "c": press("show-path"),
        "w": ifSelected(() => followWait(timeline)),
        "f": ifSelected(({arrows}) => arrows.length && followArrow(timeline, arrows[0])),
        "b": () => goBack(timeline),
    };
    // On a button, Enter must still press it.
    onKeys(timeline.canvas, {Enter: move(() => timeline.zoomToSelection())});
    onKeys(byId("stage"), keys);
    onKeys(byId("selection"), {Escape: keys.Escape, w: keys.w, f: keys.f, b: keys.b});

    byId("zoom-in").onclick = () => timeline.zoom(0.5);
    byId("zoom-out").onclick = () => timeline.zoom(2);
    byId("zoom-all").onclick = () => timeline.change({from: 0, to: run.logEnd, laneHeight: 0});
    byId("taller").onclick = () => timeline.zoomLanes(0.5);
    byId("shorter").onclick = () => timeline.zoomLanes(2);
    byId("show-arrows").onchange = byId("show-path").onchange = () => timeline.change({});
}
