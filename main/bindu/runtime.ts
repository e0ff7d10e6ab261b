import { SkepError } from '../base/errors.ts';
import { BINDU_VERSION, type BinduProgram, describeFinding, findBindu, type Finding } from './find.ts';
import { installBindu, type InstallProgress } from './install.ts';

export type RuntimeStatus = { release: string } & (Finding | ({ state: 'installing' } & InstallProgress));

/** A host's Bindu: found once, and installed at most once at a time. */
export class BinduRuntime {
  readonly #home: string;
  readonly #closing = new AbortController();
  #finding?: Promise<Finding>;
  #installing?: Promise<void>;
  #progress?: InstallProgress;

  constructor(home: string) {
    this.#home = home;
  }

  async status(): Promise<RuntimeStatus> {
    if (this.#progress) return { release: BINDU_VERSION, state: 'installing', ...this.#progress };
    return { release: BINDU_VERSION, ...(await this.#find()) };
  }

  /** Throws an error whose code is the state that stands in the way. */
  async program(): Promise<BinduProgram> {
    await this.#installing;
    const finding = await this.#find();
    if (finding.state === 'ready') return finding.program;
    throw new SkepError(finding.state, describeFinding(finding));
  }

  install(): Promise<void> {
    this.#progress ??= { step: 'environment', line: '' };
    return (this.#installing ??= installBindu(
      this.#home,
      (progress) => (this.#progress = progress),
      this.#closing.signal,
    ).finally(() => {
      this.#installing = this.#progress = this.#finding = undefined;
    }));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#installing?.catch(() => undefined);
  }

  /** Only success is remembered: the owner may mend anything else at any moment. */
  async #find(): Promise<Finding> {
    const finding = await (this.#finding ??= findBindu(this.#home));
    if (finding.state !== 'ready') this.#finding = undefined;
    return finding;
  }
}
