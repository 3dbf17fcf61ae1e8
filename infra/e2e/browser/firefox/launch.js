import { findOnPath } from "../support/programs.js";

/** TAPGATE_FIREFOX, else one on PATH. */
export function findFirefox() {
  return process.env.TAPGATE_FIREFOX || findOnPath("firefox-esr", "firefox");
}

const OFF = [
  "app.normandy.enabled",
  "app.update.auto",
  "browser.region.update.enabled",
  "browser.safebrowsing.update.enabled",
  "browser.topsites.contile.enabled",
  "datareporting.healthreport.uploadEnabled",
  "datareporting.policy.dataSubmissionEnabled",
  "dom.push.connection.enabled",
  "extensions.blocklist.enabled",
  "extensions.systemAddon.update.enabled",
  "extensions.update.enabled",
  "media.gmp-manager.updateEnabled",
  "network.captive-portal-service.enabled",
  "network.connectivity-service.enabled",
  "toolkit.telemetry.enabled",
  "toolkit.telemetry.unified",
];

export const launchOptions = {
  browser: "firefox",
  executablePath: findFirefox(),
  // Firefox then aborts sooner than connect to another machine, and accepts the settings server below.
  env: { ...process.env, MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1", MOZ_CRASHREPORTER_DISABLE: "1" },
  extraPrefsFirefox: {
    ...Object.fromEntries(OFF.map((name) => [name, false])),
    "browser.region.network.url": "",
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    // No name resolves, by any means, so neither a page nor the browser can reach beyond this machine.
    "network.dns.disabled": true,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    // Its own request for an icon would be reported as the page's breach of its security policy.
    "browser.chrome.site_icons": false,
    // Puppeteer turns the popup blocker off, and users have it on.
    "dom.disable_open_during_load": true,
  },
};
