// Files that a check wrote or an owner attached. Pictures show, and anything else is a download.

import { Download } from "lucide-react";
import type { ReactNode } from "react";
import type { Artifact, Artifacts } from "../api/types.ts";
import { planPath } from "../paths.ts";
import { WholeImage } from "../ui/image.tsx";
import { useWords, wordFor } from "../words/index.ts";

export function Files({ plan, files }: { plan: string; files: Artifact[] }): ReactNode {
  const w = useWords();
  const address = ({ id }: Artifact): string => `/api${planPath(plan)}/artifacts/${id}`;
  const pictures = files.filter(({ type }) => type.startsWith("image/"));
  const others = files.filter((file) => !pictures.includes(file));
  return (
    <>
      {pictures.length > 0 && (
        <div className="pictures">
          {pictures.map((file) => (
            <figure key={file.id + file.name}>
              <WholeImage src={address(file)} alt={file.name} />
              <figcaption className="mono small muted">{file.name}</figcaption>
            </figure>
          ))}
        </div>
      )}
      {others.length > 0 && (
        <div className="facts">
          {others.map((file) => (
            <a
              key={file.id + file.name}
              className="with-icon"
              href={address(file)}
              download={file.name.split("/").at(-1)}
            >
              <Download />
              <span className="mono">{file.name}</span>
              {w.artifacts.size(file.bytes)}
            </a>
          ))}
        </div>
      )}
    </>
  );
}

export function CheckFiles({ plan, artifacts }: { plan: string; artifacts: Artifacts | undefined }): ReactNode {
  const w = useWords();
  if (!artifacts) return null;
  const { files, leftOut, leftOutCount } = artifacts;
  const named = leftOut.map(({ name, why }) => `${name} (${wordFor(w.artifacts.why, why)})`);
  return (
    <>
      <Files plan={plan} files={files} />
      {leftOutCount > 0 && (
        <p className="notice warn small">
          {w.artifacts.notKept(leftOutCount)} {[...named, ...(leftOutCount > named.length ? ["…"] : [])].join(", ")}
        </p>
      )}
    </>
  );
}
