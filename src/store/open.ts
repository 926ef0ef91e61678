import { homePath } from '../local/home.js';
import { openFolder } from './folder.js';
import { Store } from './store.js';

/** The store at a folder or an `s3://` URL: by default `STEADYHAND_STORE`, else one in the home folder. */
export async function openStore(location = process.env.STEADYHAND_STORE || homePath('store')): Promise<Store> {
  if (!location.startsWith('s3://')) return new Store(openFolder(location));
  const { openS3 } = await import('./s3.js');
  return new Store(await openS3(location));
}
