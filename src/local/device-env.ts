// A host is shared, and has the environment of whichever command started it. So these variables, which say where a
// display or a phone is and how applications start, travel with each session from its own worker. None is a secret.

/** All that an application on a virtual display inherits: the agent can open a terminal. */
const OF_APPLICATIONS = /^(PATH|HOME|USER|LOGNAME|SHELL|TZ|LANG|LANGUAGE|LC_\w+|XDG_(CONFIG|DATA|CACHE)_(HOME|DIRS))$/;
const OF_DEVICES = /^(DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|ANDROID_ADB_SERVER_(ADDRESS|PORT))$/;

type Env = Record<string, string>;

function pick(env: NodeJS.ProcessEnv, keep: (name: string) => boolean): Env {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value !== undefined && keep(name) ? [[name, value]] : [])),
  );
}

const travels = (name: string): boolean => OF_APPLICATIONS.test(name) || OF_DEVICES.test(name);

export function deviceEnv(env: NodeJS.ProcessEnv = process.env): Env {
  return pick(env, travels);
}

/** This process's environment, with a worker's `deviceEnv` in place of its own. */
export function withDeviceEnv(env: Env | undefined): Env {
  return { ...pick(process.env, (name) => !env || !travels(name)), ...env };
}

export function applicationEnv(env: NodeJS.ProcessEnv): Env {
  return pick(env, (name) => OF_APPLICATIONS.test(name));
}
