// Finds whom each waiting call waited for, and says in a few sentences what cost the most.
"use strict";
/* global callAt, firstWhere, duration, percent, nameLanes, nameSpot,
   IN_VAIN, UNFINISHED, MESSAGE */
/* exported findCauses, describeLosses, LATE_SENDER, LATE_RECEIVER, LATE_MEMBER */

const LATE_SENDER = 1, LATE_RECEIVER = 2, LATE_MEMBER = 3;
const EAGER_LIMIT = 65536;
const SHORTEST_CHAIN = 3; // in messages
const LEAST_SHARE = 0.01, MOST_LOSSES = 3;

// For each call: the kind of its wait, and the other rank's call that ended it, and when.
function findCauses(run) {
    const {calls, arrows, lanes, spots} = run;
    const kind = new Int8Array(calls.count), culprit = new Int32Array(calls.count).fill(-1);
    const endedAt = new Float64Array(calls.count);
    const blame = (call, cause, other, time) => {
        if (call >= 0 && calls.waiting[call] > 0 && time > calls.start[call] &&
            time <= calls.end[call] && time > endedAt[call])
            [kind[call], culprit[call], endedAt[call]] = [cause, other, time];
    };
    const isSynchronous = spots.map(spot => spot.isSynchronous);
    const isProbe = spots.map(spot => spot.isProbe);
    for (let arrow = 0; arrow < arrows.count; arrow++) {
        const from = arrows.from[arrow], to = arrows.to[arrow], end = arrows.end[arrow];
        if (arrows.kind[arrow] !== MESSAGE || to < 0)
            continue;
        blame(to, LATE_SENDER, from, arrows.start[arrow]);
        // The wait may have been in a probe, shortly before the receive.
        for (let probe = to - 1; probe > to - 4; probe--)
            if (isProbe[calls.spot[probe]] && calls.lane[probe] === calls.lane[to])
                blame(probe, LATE_SENDER, from, arrows.start[arrow]);
        if (calls.start[to] > arrows.start[arrow] &&
            (arrows.bytes[arrow] > EAGER_LIMIT || isSynchronous[calls.spot[from]]))
            blame(callAt(run, lanes[calls.lane[from]], end), LATE_RECEIVER, to, end);
    }
    for (const members of run.meetings) {
        for (const call of members) {
            const last = members[firstWhere(0, members.length,
                                            i => calls.start[members[i]] > calls.end[call]) - 1];
            blame(call, LATE_MEMBER, last, calls.start[last]);
        }
    }
    return {kind, culprit, endedAt};
}

// How many ranks had to pass a message on, one after the other, before this call's could come.
function chainLength({calls, causes}, call, enough) {
    const lanes = new Set([calls.lane[call]]);
    for (let link = call; lanes.size <= enough && !lanes.has(calls.lane[causes.culprit[link]]);) {
        const send = causes.culprit[link];
        const isRecent = other => calls.lane[other] === calls.lane[send] && send - other < 8 &&
                                  calls.end[other] > calls.start[call];
        lanes.add(calls.lane[send]);
        for (link = send - 1; isRecent(link) && causes.kind[link] !== LATE_SENDER;)
            link--;
        if (!isRecent(link))
            break;
    }
    return lanes.size - 1;
}

// The sender came straight from a send to another rank, in a loop.
function isQueued({calls, causes}, call) {
    const send = causes.culprit[call], last = send - 1;
    return calls.lane[last] === calls.lane[send] && calls.spot[last] === calls.spot[send] &&
           calls.arguments[last] !== calls.arguments[send] && causes.kind[last] !== LATE_SENDER &&
           calls.start[send] - calls.end[last] < calls.end[last] - calls.start[last];
}

function addToGroup(run, group, call, time) {
    const {calls, causes} = run, culprit = calls.lane[causes.culprit[call]];
    group.time += time;
    group.lanes.add(run.lanes[calls.lane[call]]);
    if (time > group.most)
        Object.assign(group, {most: time, worst: call});
    if (group.kind)
        group.culprits.set(culprit, (group.culprits.get(culprit) || 0) + time);
    if (group.kind === LATE_SENDER && isQueued(run, call))
        group.queued += time;
    else if (group.kind === LATE_SENDER && chainLength(run, call, 2) === 2)
        group.chained += time;
}

// Waits with the same cause on the same line. A culprit answers only for the time between the start
// of the last rank and its own call. What comes after that is `unexplained`.
function groupWaits(run) {
    const {calls, causes} = run, groups = new Map();
    const hasOwnReason = run.spots.map(spot => spot.isLock || spot.awaitsPartner);
    let unexplained = 0;
    for (let call = 0; call < calls.count; call++) {
        const kind = causes.kind[call], start = calls.start[call], waiting = calls.waiting[call];
        if (!waiting || calls.marks[call] & UNFINISHED)
            continue;
        let time = hasOwnReason[calls.spot[call]] || calls.marks[call] & IN_VAIN ? waiting : 0;
        if (kind)
            time = Math.min(causes.endedAt[call] - start, waiting);
        unexplained += waiting - time;
        time -= Math.max(run.allStarted - start, 0);
        const key = calls.spot[call] * 4 + kind;
        if (time > 0 && !groups.has(key))
            groups.set(key, {kind, spot: run.spots[calls.spot[call]], lanes: new Set(),
                             culprits: new Map(), time: 0, chained: 0, queued: 0, most: 0});
        if (time > 0)
            addToGroup(run, groups.get(key), call, time);
    }
    return {groups: [...groups.values()], unexplained};
}

// "rank 3", or "mostly rank 3", if one stands out.
function nameCulprits(run, group) {
    const [lane, time] = [...group.culprits].reduce((a, b) => b[1] > a[1] ? b : a);
    if (group.culprits.size > 1 && time > 0.7 * group.time)
        return `mostly ${run.lanes[lane].name}`;
    return group.culprits.size > 1 ? "not always the same rank" : run.lanes[lane].name;
}

// A title, what the ranks waited for, and what to try.
function explain(run, group) {
    const {kind, spot, worst} = group, culprit = run.causes.culprit[worst];
    const other = culprit >= 0 && nameSpot(run.spots[run.calls.spot[culprit]]);
    const who = culprit >= 0 && nameCulprits(run, group);
    const chain = kind === LATE_SENDER ? chainLength(run, worst, run.lanes.length) : 0;
    if (chain >= SHORTEST_CHAIN && group.chained > group.time / 2)
        return ["A serialised chain", `, for senders that were themselves waiting: ${chain} ` +
                "messages went one after the other", "Let each rank send before it waits, with " +
                "nonblocking calls, or use a tree or a collective."];
    if (group.queued > group.time / 2 && group.culprits.size === 1)
        return ["A loop of sends", `, while the sender (${who}) served others first, with ${other}`,
                "A tree, or a collective such as MPI_Bcast, lets several ranks send at once."];
    if (kind === LATE_SENDER)
        return ["A late sender", `, until the sender (${who}) reached ${other}`,
                "Send earlier, give the sender less to do first, or compute while an MPI_Irecv waits."];
    if (kind === LATE_RECEIVER)
        return ["A late receiver", `, until the receiver (${who}) reached ${other}`,
                "A large or synchronous send waits for its receive. Post that earlier, with MPI_Irecv."];
    if (kind === LATE_MEMBER)
        return [spot.endsMpi ? "Imbalance at the end" : "Imbalance before a collective",
                `, for the last to arrive (${who})`, "Share the work before this call more evenly."];
    if (spot.isLock)
        return ["A contended lock", ", while others held the lock", "Hold it for less time, or " +
                "use a shared lock and an atomic call such as MPI_Fetch_and_op."];
    if (run.calls.marks[worst] & IN_VAIN)
        return ["Polling", ", which found nothing", "Do useful work between the polls."];
    return ["A late partner", ", for the other side of the epoch", "Post and complete it earlier."];
}

function describeWaits(run, whole) {
    const {groups, unexplained} = groupWaits(run);
    const amount = time => `${duration(time)} (${percent(time, whole)} of all ranks' time)`;
    const losses = groups.filter(group => group.time >= LEAST_SHARE * whole).map(group => {
        const [title, reason, advice] = explain(run, group), who = nameLanes([...group.lanes]);
        return {title, time: group.time, call: group.worst,
                text: `${who[0].toUpperCase()}${who.slice(1)} waited ${amount(group.time)} in ` +
                      `${nameSpot(group.spot)}${reason}. ${advice}`};
    });
    const isCrowded = run.ranks > run.cores;
    if (unexplained > whole / 10)
        losses.push({title: isCrowded ? "Too few cores" : "Other waiting", time: unexplained,
                     text: `Ranks waited ${amount(unexplained)} with no late rank to blame. ` +
                           "The call sites below show where."});
    return losses;
}

function describeTraffic({spots, totals}) {
    const isSetUp = spot => spot.startsMpi || spot.endsMpi;
    return spots.filter(spot => !isSetUp(spot) && spot.time - spot.waiting > totals.all / 10)
        .map(spot => ({
            title: "Communication itself", time: spot.time - spot.waiting,
            text: `${nameSpot(spot)} took ${duration(spot.time - spot.waiting)} ` +
                  `(${percent(spot.time - spot.waiting, totals.all)} of all ranks' time) apart ` +
                  "from waiting. Move less data, or move it in fewer calls."}));
}

// The largest first. Each has a title, a text, and perhaps a call that shows it best.
function describeLosses(run) {
    const logged = lane => Math.max(Math.min(lane.ended, run.logEnd) - lane.began, 0);
    const whole = run.lanes.reduce((sum, lane) => sum + logged(lane), 0);
    return [...describeWaits(run, whole), ...run.isCut ? [] : describeTraffic(run)]
        .sort((a, b) => b.time - a.time).slice(0, MOST_LOSSES);
}
