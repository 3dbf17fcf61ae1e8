import { defineElements } from "@tapgate/web/elements";
import { userClient } from "./backend.js";
import { followSkips } from "./frames.js";
import { direction, find, language } from "./page.js";

const client = userClient();
document.dir = direction;
find("tapgate-inbox").lang = language;
defineElements({ client });
followSkips(client);
