// The page of one document.

import { Aids } from "./aids.js";
import { commandsOf } from "./commands.js";
import { Desk } from "./desk.js";
import { $, count, notify } from "./dom.js";
import { enableGestures } from "./gestures.js";
import { Job } from "./job.js";
import { bind } from "./keys.js";
import { showStatus } from "./status.js";
import { Suggestions } from "./suggestions.js";
import { enableChips } from "./tags.js";
import { enableTyping } from "./typing.js";
import { pairName } from "./wording.js";

const job = new Job(location.pathname.split("/").at(-1));
const desk = new Desk(job);

bind(commandsOf(desk, new Suggestions(desk), new Aids(desk)));
for (const enable of [enableTyping, enableChips, enableGestures, showStatus]) enable(desk);
desk.setMarking(matchMedia("(pointer: coarse)").matches);
job.on("filled", (filled) => notify(`Filled ${count(filled, "repetition")}.`));

await job.open();
const { name, source_lang, target_lang } = job.document;
document.title = `${name} – postedit`;
$("h1").textContent = name;
$("#languages").textContent = pairName(source_lang, target_lang);
desk.go(job.segments.find((segment) => !segment.confirmed) ?? job.segments[0]);
