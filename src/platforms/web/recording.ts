import { type Recorder, startRecorder } from '../recorder.js';
import { ignore } from './doc.js';
import type { Session } from './session.js';
import type { Tab } from './tab.js';

/** Films whichever tab is on the screen. */
export function record({ context, tabs, size }: Session): Recorder {
  const recorder = startRecorder(context.folder, (event) => context.emit(event));
  const wired = new WeakSet<Tab>();
  let filmed: Tab | undefined;
  tabs.onSwitch = (tab) => {
    const { session } = tab;
    if (!wired.has(tab)) {
      wired.add(tab);
      session.on('Page.screencastFrame', ({ data, sessionId }) => {
        if (filmed === tab) recorder.frame(Buffer.from(data, 'base64'));
        session.send('Page.screencastFrameAck', { sessionId }).catch(ignore);
      });
    }
    filmed?.session.send('Page.stopScreencast').catch(ignore);
    filmed = tab;
    session
      .send('Page.startScreencast', { format: 'jpeg', quality: 70, maxWidth: size.width, maxHeight: size.height })
      .catch(ignore);
  };
  return recorder;
}
