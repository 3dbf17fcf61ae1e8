import { installOnDebian } from "../support/programs.js";
import { build } from "../support/setup.js";
import { findFirefox } from "./launch.js";

export default function setup() {
  if (!findFirefox()) installOnDebian("firefox-esr");
  if (!findFirefox())
    throw new Error("Firefox could not be installed. Put it on PATH, or set TAPGATE_FIREFOX.");
  return build();
}
