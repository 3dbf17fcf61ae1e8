import chromium from "../playwright.config.js";

export default {
  ...chromium,
  globalSetup: "./setup.js",
  // Apart from Chromium's, which a run clears as it starts.
  outputDir: "test-results",
  projects: [{ name: "firefox", testMatch: "*.firefox.js" }],
};
