// What each error code means, in English and Chinese. The server's own message is shown under it.

import type { ErrorCode } from "../api/types.ts";

const ERRORS = {
  OFFLINE: ["The server did not answer.", "服务器没有响应。"],
  UNAUTHORIZED: ["That token is not the server's.", "令牌不正确。"],
  FORBIDDEN: ["The server does not take requests from this address.", "服务器不接受来自这个地址的请求。"],
  NOT_FOUND: ["There is nothing at this address.", "这个地址没有内容。"],
  TOO_LARGE: ["That is too large to send.", "内容太大，无法发送。"],
  NO_SESSION: ["There is no such chat.", "没有这个对话。"],
  TURN_RUNNING: ["A turn is already running.", "已有一轮正在进行。"],
  TURN_NOT_RUNNING: ["That turn is no longer running.", "那一轮已经结束。"],
  BAD_USAGE: ["That request is not valid.", "请求无效。"],
  BAD_BRIEF: ["The brief has a mistake.", "需求中有错误。"],
  BAD_CONFIG: ["A config file has a mistake.", "配置文件中有错误。"],
  BAD_CALL: ["An agent's tool call was not valid.", "智能体的工具调用无效。"],
  BAD_IMPORT: ["That cannot be imported.", "无法导入。"],
  BAD_STEER: ["The plan cannot be changed that way.", "不能这样修改计划。"],
  NO_REPOSITORY: ["That folder is not a git repository.", "该目录不是 git 仓库。"],
  NO_COMMIT: ["A commit that is needed is missing.", "缺少所需的提交。"],
  NO_AGENT: ["No agent can do that.", "没有可用的智能体。"],
  NO_PLAN: ["There is no such plan.", "没有这个计划。"],
  NO_GOAL: ["There is no such goal.", "没有这个目标。"],
  NO_QUESTION: ["That question is no longer open.", "该问题已不需要回答。"],
  WRONG_STATE: ["That cannot be done at this point.", "当前状态下无法这样做。"],
  KEY_REUSED: ["That key was used for another request.", "该请求键已用于另一个请求。"],
  USER_ONLY: ["Only the user can do that.", "只有用户才能这样做。"],
  FILE_EXISTS: ["That file exists already.", "文件已存在。"],
  PLAN_EXISTS: ["That plan exists already.", "该计划已存在。"],
  QUEUE_FULL: ["The queue is full, so the message was not sent.", "队列已满，消息未发送。"],
  AGENT_UNAVAILABLE: ["The agent is not available.", "智能体暂不可用。"],
  AGENT_INSTALL_FAILED: ["The agent could not be installed.", "智能体安装失败。"],
  EXPORT_FAILED: ["The export failed.", "导出失败。"],
  MERGE_CONFLICT: ["The branches conflict, so nothing was merged.", "分支有冲突，未作合并。"],
  MERGE_BLOCKED: ["Something is in the way of the merge.", "目前无法合并。"],
  CHECKS_FAILED: ["A check failed.", "有检查未通过。"],
  PULL_REQUEST_FAILED: ["The pull request could not be opened.", "无法创建拉取请求。"],
  LISTEN_FAILED: ["The server could not listen at its address.", "服务器无法监听该地址。"],
  BAD_HARNESS_FILE: ["A harness's settings file could not be read.", "无法读取客户端的设置文件。"],
  INSTALL_FAILED: ["The installation failed.", "安装失败。"],
  WORKER_FAILED: ["The worker failed.", "工作进程出错。"],
  SETUP_FAILED: ["The setup command failed.", "准备命令运行失败。"],
  GIT_FAILED: ["A git command failed.", "git 命令运行失败。"],
  GIT_UNSUPPORTED: ["This git or repository is not supported.", "不支持当前的 git 或仓库。"],
  LEASE_HELD: ["Another worker has this.", "另一个工作进程正在处理。"],
  LEASE_LOST: ["Another worker took this over.", "已被另一个工作进程接管。"],
  STALE_RESULT: ["That result came too late.", "该结果已过时。"],
  LOCK_FAILED: ["A lock could not be taken.", "无法获得锁。"],
  STORE_BUSY: ["The store is busy. Try again.", "存储繁忙，请重试。"],
  STORE_FULL: ["The disk is full.", "磁盘已满。"],
  STORE_READ_ONLY: ["The store cannot be written to.", "存储不可写。"],
  STORE_DAMAGED: ["The store is damaged.", "存储已损坏。"],
  STORE_UNSUPPORTED: ["The store cannot be used here.", "无法在此使用该存储。"],
  STORE_TOO_NEW: ["The store was made by a newer steadyhand.", "存储由更新版本的 steadyhand 创建。"],
  STORE_MISMATCH: ["The store is not the one that was expected.", "存储与预期不符。"],
  INTERNAL: ["Something went wrong.", "出了点问题。"],
} satisfies Record<ErrorCode | "OFFLINE", [english: string, chinese: string]>;

function column(index: 0 | 1): Record<keyof typeof ERRORS, string> {
  const pairs = Object.entries(ERRORS).map(([code, words]) => [code, words[index]]);
  return Object.fromEntries(pairs);
}

export const ERRORS_EN = column(0);
export const ERRORS_ZH = column(1);
